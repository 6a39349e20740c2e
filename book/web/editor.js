// CodeMirror, set up for a few lines of Python. Its colours are in live.css.
import { indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { Prec } from "@codemirror/state";
import { keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { EditorView, minimalSetup } from "codemirror";

export function editorFor(source, label, onEdit, onRun) {
  const run = (key) => ({ key, run: () => (onRun(), true) });
  const view = new EditorView({
    doc: source,
    extensions: [
      Prec.highest(keymap.of([run("Shift-Enter"), run("Mod-Enter"), indentWithTab])),
      [minimalSetup, lineNumbers(), python(), indentUnit.of("    "), indentOnInput(), bracketMatching()],
      [syntaxHighlighting(classHighlighter), EditorView.lineWrapping],
      EditorView.contentAttributes.of({ "aria-label": `${label}. Escape and then Tab leaves the editor.` }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit()),
    ],
  });
  // The page's own shortcuts, such as / for search, spare form fields and do not know that this is one.
  view.dom.addEventListener("keydown", (event) => event.stopPropagation());
  return {
    element: view.dom,
    focus: () => view.focus(),
    get source() {
      return view.state.doc.toString();
    },
    set source(text) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
    },
  };
}
