"""Whose each parcel is: a student's, a group's, or that of one of several with the same name."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from lmcourse.errors import CourseError
from lmcourse.term.assignments import Assignment
from lmcourse.term.inbox import Parcel
from lmcourse.term.people import People, Student, group_key, lms_key

BLIND = "Participant"  # What Moodle calls everyone when marking is blind.


def identify(parcels: Sequence[Parcel], people: People, assignment: Assignment) -> list[Student]:
    """The owner of each. Two parcels never have the same one, and a stranger is added."""
    names = Counter(parcel.name for parcel in parcels)
    owners: dict[int, Student] = {}
    taken: set[str] = set()
    for place in sorted(range(len(parcels)), key=lambda place: parcels[place].id not in people.students):
        parcel = parcels[place]
        if parcel.system:
            find = _by_username if parcel.username else _from_canvas if parcel.system == "canvas" else _by_name
            owners[place] = find(parcel, people, assignment, taken, names[parcel.name] > 1)
        else:
            owners[place] = people.called(parcel.id, taken) or people.add(parcel.id, parcel.id, {})
        if owners[place].id in taken:
            raise CourseError(f"two hand-ins are both {owners[place].id}'s: leave only the one that is to count")
        taken.add(owners[place].id)
    labels = {owners[place].id: x.name for place, x in enumerate(parcels) if x.system and names[x.name] == 1}
    place_groups(labels, people, assignment)
    return [owners[place] for place in range(len(parcels))]


def place_groups(labels: Mapping[str, str], people: People, assignment: Assignment) -> None:
    """`labels` are the names on authors' files. Where one is a group's, its members get that author's mark.

    They are the members of the day that this is first known, since groups change from one assignment to the next.
    """
    groups = people.groups()
    for author, label in labels.items():
        members = groups.get(group := group_key(label), [])
        is_a_student = any(each.on_roster for each in people.named(label))
        fits = people.students[author] in members or not people.students[author].on_roster
        if members and fits and not is_a_student and group not in assignment.groups:
            assignment.groups[group] = author
            for member in members:
                assignment.file_under(member.id, author)


def author_of(
    owner: Student, parcel: Parcel, has_work: bool, people: People, assignment: Assignment, remarks: list[str]
) -> str:
    """Whom it is filed under. Work that a group's member hands in alone is theirs alone."""
    author = assignment.author_for(owner.id)
    if parcel.system == "moodle" or author == owner.id:
        return owner.id
    if assignment.sharing(author) == [owner.id] and not people.students[author].on_roster:
        return author  # It is they, under a name that a download gave them.
    if has_work and owner.id in assignment.placed:
        remarks.append(f"{owner.id} has work of their own for {assignment.name}, but you gave them {author}'s mark.")
    elif has_work:
        assignment.file_under(owner.id, owner.id)
        remarks.append(f"{owner.id} has handed {assignment.name} in alone, and no longer has the mark of {author}.")
    return owner.id


def _from_canvas(
    parcel: Parcel, people: People, assignment: Assignment, taken: Collection[str], shared: bool
) -> Student:
    """A group's files have the group's name, and the number of any one of its members."""
    keys, author = {"canvas": parcel.id}, assignment.groups.get(group_key(parcel.name))
    student = people.find(keys, "") or people.find(keys, "" if shared else parcel.name, taken)
    if author and not shared and (not student or assignment.author_for(student.id) == author):
        return people.students[author]
    if student:
        return people.learn(student, "", keys)
    return people.add(f"{parcel.name}_{parcel.id}".lstrip("_"), parcel.name, keys)


def _by_username(
    parcel: Parcel, people: People, assignment: Assignment, taken: Collection[str], shared: bool
) -> Student:
    """In the roster it may be their id, or their email address."""
    keys, name = {"login": parcel.username}, "" if shared else parcel.name
    student = people.with_id(parcel.username) or people.find({"label": parcel.username}, "", taken)
    if student:
        return people.learn(student, student.name or parcel.name, {})
    if student := people.find(keys, name, taken):
        return people.learn(student, "", keys)
    return people.add(parcel.username, parcel.name, keys)


def _by_name(parcel: Parcel, people: People, assignment: Assignment, taken: Collection[str], shared: bool) -> Student:
    """Its number is a group's, or one that only the LMS has, and says nothing of who they are in the roster."""
    keys = {lms_key(parcel.system, assignment.name): parcel.id}
    if student := people.find(keys, ""):
        return student
    namesakes = people.named(parcel.name) if parcel.name != BLIND else []
    free = [each for each in namesakes if each.id not in taken and not each.keys.keys() & keys.keys()]
    listed = [each for each in free if each.keys.get("participant") == parcel.id]
    if found := listed or (free if len(free) == 1 and not shared else []):
        return people.learn(found[0], "", keys)
    candidates = [each.id for each in free if each.on_roster]
    label = f"{parcel.name} {parcel.id}" if shared or namesakes or parcel.name == BLIND else parcel.name
    student = people.add(label, parcel.name, keys, stands_in=bool(candidates))
    assignment.unplaced |= {student.id: candidates} if candidates else {}
    return student
