// What the build says about this page (lmcourse/web/sphinx_extension.py), and a way to make elements.
export const page = JSON.parse(document.getElementById("lm-page").textContent);
export const assets = new URL(".", document.currentScript.src);
export const site = new URL("../../", assets);

// A child that is a string is always text, never markup.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const button = (label, onclick) => make("button", { type: "button", className: "lm-button", onclick }, label);
