export function render({model, el}) {
  const {title, logo, light, dark} = model.look
  const tabs = model.tabs.map((label, place) => h("button", {
    role: "tab",
    onclick: () => { model.tab = label },
    onkeydown: ({key}) => tabs[place + {ArrowLeft: -1, ArrowRight: 1}[key]]?.focus(),
  }, label))
  const icon = (symbol, title, onclick) => h("button", {className: "icon", title, ariaLabel: title, onclick}, symbol)
  const lost = h("footer", {hidden: true}, "The server has stopped, so this page no longer answers. Run pdfe serve, and reload.")
  const frame = h("div", {className: "window"},
    h("header", {},
      icon("☰", "Fold or unfold the sidebar", () => frame.classList.toggle("folded")),
      h("h1", {}, h("img", {src: logo, alt: ""}), h("span", {}, title)),
      h("nav", {role: "tablist"}, ...tabs),
      icon("◐", "Light or dark", () => { model.dark = !model.dark }),
      model.get_child("tools")),
    h("aside", {}, model.get_child("sidebar")),
    h("main", {}, model.get_child("main")),
    lost)
  frame.classList.toggle("folded", innerWidth < 640)
  el.append(frame)

  follow(model, ["tab"], () => tabs.forEach((tab) => { tab.ariaSelected = tab.textContent === model.tab }))
  follow(model, ["dark"], () => {
    frame.classList.toggle("dark", model.dark)
    frame.style.cssText = model.dark ? dark : light
  })
  model.on("msg:custom", ({name, content}) => saveFile(name, content))
  model.document.on_event("connection_lost", () => { lost.hidden = false })
  model.document.on_event("client_reconnected", () => { lost.hidden = true })
  model.on("after_render", () => model.send_msg("drawn"))
}
