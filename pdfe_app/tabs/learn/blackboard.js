export function render({model, el}) {
  const current = () => model.slide.number ?? 1
  const button = (className, choose, ...children) =>
    h("button", {className, onclick: () => model.send_msg(choose())}, ...children)
  const steps = model.names.map((name, index) => button("step", () => index + 1, h("b", {}, `${index + 1}`), h("span", {}, name)))
  steps.forEach((step, index) => (step.title = step.ariaLabel = model.names[index]))
  const back = button("turn", () => current() - 1, "Back")
  const next = button("turn filled", () => current() + 1, "Next")
  const headline = h("h2"), idea = h("p"), formulas = h("div", {className: "formulas"})
  el.append(
    h("nav", {ariaLabel: "Steps"}, ...steps, back, next),
    h("section", {ariaLive: "polite"}, h("div", {}, headline, idea), formulas),
  )

  follow(model, ["slide"], () => {
    steps.forEach((step, index) => (step.ariaCurrent = index + 1 === current() ? "step" : null))
    back.disabled = current() === 1
    next.disabled = current() === steps.length
    headline.textContent = model.slide.headline ?? ""
    idea.textContent = model.slide.idea ?? ""
    formulas.innerHTML = model.slide.formulas ?? ""
  })

  // Presenters' remote controls send these two keys. The capture phase keeps them from a focused slider.
  const turn = (event) => {
    const request = {PageDown: "next", PageUp: current() - 1}[event.key]
    const inDialog = event.composedPath().some((node) => node.localName === "dialog")
    if (request !== undefined && headline.checkVisibility() && !inDialog) {
      event.preventDefault()
      event.stopPropagation()
      model.send_msg(request)
    }
  }
  document.addEventListener("keydown", turn, true)
  model.on("remove", () => document.removeEventListener("keydown", turn, true))
}
