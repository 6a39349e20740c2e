// Two of the theme's buttons show words that are not in their names, so voice control cannot find them.
for (const button of document.querySelectorAll(".search-button-field")) button.removeAttribute("aria-label");
for (const button of document.querySelectorAll(".theme-switch-button")) {
  const hideIcons = () => button.querySelectorAll(".theme-switch").forEach((icon) => {
    icon.setAttribute("aria-hidden", "true");
    icon.querySelector("title")?.remove();
  });
  new MutationObserver(hideIcons).observe(button, { childList: true }); // The icons are redrawn, before or after this.
  hideIcons();
}
