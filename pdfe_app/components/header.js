export function render({model, el}) {
  const page = document.documentElement.classList
  const tabs = model.labels.map((label, place) => h("button", {
    role: "tab",
    onclick: () => { model.chosen = label },
    onkeydown: ({key}) => tabs[place + {ArrowLeft: -1, ArrowRight: 1}[key]]?.focus(),
  }, label))
  const icon = (symbol, title, onclick) => h("button", {className: "icon", title, ariaLabel: title, onclick}, symbol)
  el.className = "header"
  el.append(
    icon("☰", "Fold or unfold the sidebar", () => page.toggle("folded")),
    h("h1", {}, h("img", {src: model.logo, alt: ""}), model.label),
    h("nav", {role: "tablist"}, ...tabs),
    icon("◐", "Light or dark", () => { model.dark = !model.dark }),
  )
  follow(model, ["chosen"], () => tabs.forEach((tab) => { tab.ariaSelected = tab.textContent === model.chosen }))
  follow(model, ["dark"], () => page.toggle("dark", model.dark))
  model.document.on_event("connection_lost", () => page.add("lost"))
  model.document.on_event("client_reconnected", () => page.remove("lost"))
}
