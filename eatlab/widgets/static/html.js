// Markup from Python, in which all user text is already escaped.
// An element with data-action reports that action when it is clicked.

function render({ model, el }) {
  el.classList.add("eatlab-html", "mathjax_ignore", "tex2jax_ignore");
  el.dataset.lmSuppressShortcuts = "true";
  if (model.get("is_live")) el.setAttribute("aria-live", "polite");

  function draw() {
    const focused = el.contains(document.activeElement) && document.activeElement.dataset.action;
    el.innerHTML = model.get("value");
    if (!focused) return;
    const controls = [...el.querySelectorAll("[data-action]:not([disabled])")];
    (controls.find((control) => control.dataset.action === focused) ?? controls[0])?.focus();
  }
  el.addEventListener("click", (event) => {
    const action = event.target.closest("[data-action]")?.dataset.action;
    if (action) model.send({ action });
  });
  model.on("change:value", draw);
  draw();
  return () => model.off("change:value", draw);
}

export default { render };
