export function render({model, el}) {
  const text = h("span", {className: "hint"})
  const cancel = h("button", {className: "link", onclick: () => model.send_msg("cancel")}, "Cancel")
  const bar = h("progress", {ariaLabel: "Progress"})
  el.className = "status"
  el.role = "status"
  el.append(text, cancel, bar)
  follow(model, ["label", "progress", "pending"], () => {
    const busy = model.label !== ""
    el.ariaBusy = busy
    cancel.hidden = bar.hidden = !busy
    text.textContent = busy ? `${model.label}…` : model.pending ? "The plots are stale: press Estimate." : ""
    bar.value = model.progress ?? 0  // without a value it would animate, which takes time from the work
  })
}
