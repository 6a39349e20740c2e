// Formgrader sets up its keys, and returns to the exercise that was being marked, when MathJax says that it is done.
window.MathJax = { Hub: { Startup: { signal: { Interest: (listener) => listener("End") } } } };

// Under each comment, as the student will see it.
Comment.prototype.parse = ({ html, ...comment }) => {
  const box = $(document.getElementById(`${comment.name}-comment`));
  box.next(".written").remove();
  box.after($("<div class='written'>").html(html));
  return comment;
};

// A dropped connection, or an answer that has been replaced since this page was opened.
$(document).ajaxError(() => {
  $("#unsaved").remove();
  $("<div id='unsaved' class='alert alert-danger' role='alert'>")
    .text("That was not saved. Check that `lmcourse class mark` is running, reload this page, and type it again.")
    .appendTo("body");
});

// On leaving by a key, formgrader would save even a box that was not touched, over what another marker has given since.
FormGrader.prototype.save = (leave) => {
  $("#unsaved").remove();
  document.activeElement.blur();
  if ($.active) $(document).one("ajaxStop", () => $("#unsaved").length || leave());
  else leave();
};
