function key({label, shape, colour, alpha, low, high}) {
  const swatch = h("i", {className: shape})
  swatch.style.setProperty("--key", colour)
  swatch.style.opacity = alpha
  return shape === "bar" ? h("span", {}, `${label}: ${low}`, swatch, high) : h("span", {}, swatch, label)
}

export function render({model, el}) {
  const title = h("h2")
  const badge = h("span", {className: "badge"}, "simulated")
  const tools = h("div", {className: "tools"})
  const legend = h("div", {className: "legend"})
  const content = h("div", {className: "content"})
  const message = h("div", {className: "message"})
  const caption = h("footer")
  el.className = "card"
  el.role = "figure"
  el.append(
    h("header", {}, title, badge, tools),
    h("div", {className: "controls"}, ...model.get_child("controls")),
    legend,
    h("div", {className: "body"}, content, message),
    caption,
  )
  content.append(model.get_child("body"))

  const tool = (action, title) => h("button", {className: "link", title, onclick: () => model.send_msg(action)}, action)
  follow(model, ["title"], () => { el.ariaLabel = title.textContent = model.title })
  follow(model, ["simulated"], () => { badge.hidden = !model.simulated })
  follow(model, ["caption"], () => { caption.textContent = model.caption })
  follow(model, ["legend"], () => legend.replaceChildren(...model.legend.map(key)))
  follow(model, ["formats", "zoomed", "message"], () => {
    message.textContent = model.message
    message.hidden = !model.message
    legend.style.visibility = tools.style.visibility = model.message ? "hidden" : ""
    tools.replaceChildren(
      ...(model.zoomed ? [tool("Reset", "Undo the zoom")] : []),
      ...model.formats.map((format) => tool(format, `Download as ${format}`)),
    )
  })
}
