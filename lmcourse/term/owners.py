"""Whose each parcel is: a student's, a group's, or that of one of several with the same name."""

from collections import Counter
from collections.abc import Collection, Sequence

from lmcourse.errors import CourseError
from lmcourse.term.assignments import Assignment
from lmcourse.term.inbox import Parcel
from lmcourse.term.people import People, Student, group_key, lms_key

BLIND = "Participant"  # What Moodle calls everyone when marking is blind.


def identify(parcels: Sequence[Parcel], people: People, assignment: Assignment) -> list[Student]:
    """The owner of each. Two parcels never have the same one, and a stranger is added."""
    names = Counter(parcel.name for parcel in parcels)
    owners: dict[int, Student] = {}
    for place in sorted(range(len(parcels)), key=lambda place: parcels[place].id not in people.students):
        parcel, taken = parcels[place], {owner.id for owner in owners.values()}
        if parcel.system == "moodle":
            owners[place] = _from_moodle(parcel, people, assignment, taken, names[parcel.name] > 1)
        elif parcel.system == "canvas":
            owners[place] = _from_canvas(parcel, people, assignment, taken, names[parcel.name] > 1)
        else:
            owners[place] = people.called(parcel.id, taken) or people.add(parcel.id, parcel.id, {})
        if owners[place].id in taken:
            raise CourseError(f"two hand-ins are both for {parcel.name}: leave only the one that is to count")
    return [owners[place] for place in range(len(parcels))]


def author_of(
    owner: Student, parcel: Parcel, has_work: bool, people: People, assignment: Assignment, remarks: list[str]
) -> str:
    """Whom it is filed under. Work that a group's member hands in alone is theirs alone."""
    author = assignment.author_for(owner.id)
    if parcel.system == "moodle" or author == owner.id:
        return owner.id
    if assignment.sharing(author) == [owner.id] and not people.students[author].on_roster:
        return author  # It is they, under the name that Moodle's download gave them.
    if has_work:
        assignment.file_under(owner.id, owner.id)
        remarks.append(f"{owner.id} has handed {assignment.name} in alone, and no longer has the mark of {author}.")
    return owner.id


def _from_canvas(
    parcel: Parcel, people: People, assignment: Assignment, taken: Collection[str], shared: bool
) -> Student:
    """A group's files have the group's name, and the number of any one of its members."""
    keys, group = {"canvas": parcel.id}, group_key(parcel.name)
    if student := people.find(keys, "" if shared else parcel.name, taken):
        people.learn(student, "", keys)
    else:
        student = people.add(f"{parcel.name}_{parcel.id}".lstrip("_"), parcel.name, keys)
    if group in assignment.groups and assignment.author_for(student.id) == assignment.groups[group]:
        return people.students[assignment.groups[group]]
    if group not in assignment.groups and student in (members := people.members(group)):
        _form(assignment, group, student, members)
    return student


def _from_moodle(
    parcel: Parcel, people: People, assignment: Assignment, taken: Collection[str], shared: bool
) -> Student:
    """Its number is a group's or a participant's, and says nothing of who they are in the roster."""
    keys, group = {lms_key("moodle", assignment.name): parcel.id}, group_key(parcel.name)
    namesakes = [each for each in people.named(parcel.name) if parcel.name != BLIND]
    members = [] if namesakes or shared else people.members(group)
    if not (student := people.find(keys, "", taken)):
        free = [each for each in namesakes if each.id not in taken and not each.keys.keys() & keys.keys()]
        listed = [each for each in free if each.keys.get("participant") == parcel.id]
        if found := listed or (free if len(free) == 1 and not shared else []):
            return people.learn(found[0], "", keys)
        label = f"{parcel.name} {parcel.id}" if shared or namesakes or parcel.name == BLIND else parcel.name
        student = people.add(label, parcel.name, keys, stands_in=bool(members or free))
        assignment.unplaced |= {student.id: [each.id for each in free]} if free else {}
    if members and group not in assignment.groups:
        _form(assignment, group, student, members)
    return student


def _form(assignment: Assignment, group: str, author: Student, members: Sequence[Student]) -> None:
    """Its members are those of the day that it is first graded, since groups change from one assignment to the next."""
    assignment.groups[group] = author.id
    for member in members:
        assignment.file_under(member.id, author.id)
