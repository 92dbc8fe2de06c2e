export function render({model, el}) {
  el.className = "chips"
  let dragged = null
  let focused = null

  function choose(chosen, focus) {
    focused = focus
    model.chosen = chosen
  }

  function move(name, place) {
    const others = model.chosen.filter((other) => other !== name)
    if (place >= 0 && place <= others.length) choose(others.toSpliced(place, 0, name), name)
  }

  function chosenChip(name, place) {
    const handle = h("button", {
      title: "Drag, or press ← or →, to change the order",
      ariaLabel: `Move ${name}`,
      value: name,
      onkeydown: ({key}) => move(name, place + ({ArrowLeft: -1, ArrowRight: 1}[key] ?? NaN)),
    }, name)
    const remove = () => choose(model.chosen.filter((other) => other !== name), name)
    return h("span", {
      className: "chip chosen",
      draggable: true,
      ondragstart: () => { dragged = name },
      ondragend: () => { dragged = null },
      ondragover: (event) => dragged !== null && event.preventDefault(),
      ondrop: () => move(dragged, place),
    }, handle, h("button", {ariaLabel: `Remove ${name}`, onclick: remove}, "×"))
  }

  // Bands that stand from blue to red stay so, since colours are differences of neighbours.
  function add(name) {
    const chosen = [...model.chosen, name]
    const inOrder = (names) => model.bands.filter((band) => names.includes(band))
    const sorted = model.bands.includes(name) && String(inOrder(model.chosen)) === String(model.chosen)
    choose(sorted ? inOrder(chosen) : chosen, name)
  }

  function more(names) {
    const options = ["More", ...names].map((name, index) => h("option", {hidden: index === 0}, name))
    const onchange = ({target}) => add(names[target.selectedIndex - 1])
    return h("select", {ariaLabel: "Add another column", onchange, hidden: names.length === 0}, ...options)
  }

  follow(model, ["chosen", "bands", "others"], () => {
    const free = (names) => names.filter((name) => !model.chosen.includes(name))
    el.replaceChildren(
      ...model.chosen.map(chosenChip),
      ...free(model.bands).map((name) =>
        h("span", {className: "chip"}, h("button", {ariaLabel: `Add ${name}`, value: name, onclick: () => add(name)}, name))),
      more(free(model.others)),
    )
    if (focused !== null) [...el.querySelectorAll("button")].find((button) => button.value === focused)?.focus()
    focused = null
  })
}
