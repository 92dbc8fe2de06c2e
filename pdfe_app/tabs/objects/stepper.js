const STEPS = {ArrowUp: -1, k: -1, ArrowDown: 1, j: 1}

export function render({model, el}) {
  const button = (symbol, title, step) =>
    h("button", {className: "outlined", title, ariaLabel: title, onclick: () => model.send_msg(step)}, symbol)
  el.style.cssText = "display: flex; gap: 4px"
  el.append(button("↑", "Previous object", -1), button("↓", "Next object", 1))

  // In a notebook the rest of the document is not ours, and neither are its keys.
  function onKey(event) {
    const path = event.composedPath()
    const isOurs = path[0] === document.body || path.some((node) => node.classList?.contains("window"))
    const isTyping = path.some((node) => node.matches?.("input, select, textarea, dialog, [role=slider]"))
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey)
    if (STEPS[event.key] && isOurs && isPlain && !isTyping && el.checkVisibility()) {
      event.preventDefault()
      model.send_msg(STEPS[event.key])
    }
  }
  document.addEventListener("keydown", onKey)
  model.on("remove", () => document.removeEventListener("keydown", onKey))
}
