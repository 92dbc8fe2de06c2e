const TURNS = {ArrowLeft: [10, 0], ArrowRight: [-10, 0], ArrowUp: [0, -10], ArrowDown: [0, 10]}

export function render({model, el}) {
  const ariaLabel = "3-D plot. The arrow keys turn it."
  const table = h("div", {className: "turntable", tabIndex: 0, role: "application", ariaLabel})
  table.append(...[model.get_child("plot") ?? []].flat())
  table.onkeydown = (event) => {
    if (!(event.key in TURNS)) return
    event.preventDefault()
    model.send_msg(TURNS[event.key])
  }
  el.append(table)

  follow(model, ["library"], async () => {
    if (!model.library) return
    window.plotlyLoaded ??= new Promise((onload) => document.head.append(h("script", {src: model.library, onload})))
    if (!window.Plotly) await window.plotlyLoaded
    model.loaded = true
  })
}
