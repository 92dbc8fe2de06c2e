function labelled(model, className, control) {
  const text = h("span")
  follow(model, ["label", "disabled", "hint"], () => {
    control.ariaLabel = text.textContent = model.label
    control.disabled = model.disabled
    control.title = model.hint
  })
  return h("label", {className}, text, control)
}

function button({model}) {
  const control = h("button", {onclick: () => model.send_msg("click")})
  follow(model, ["label", "disabled", "filled"], () => Object.assign(control, {
    textContent: model.label, disabled: model.disabled, className: model.filled ? "outlined filled" : "outlined"}))
  saveFilesFrom(model)
  return control
}

function toggle({model}) {
  const input = h("input", {type: "checkbox", role: "switch", onchange: () => { model.value = input.checked }})
  follow(model, ["value"], () => { input.checked = model.value })
  return labelled(model, "switch", input)
}

function slider({model}) {
  const input = h("input", {type: "range", oninput: () => { model.value = input.valueAsNumber }})
  const reading = h("b")
  follow(model, ["start", "end", "step", "value"], () =>
    Object.assign(input, {min: model.start, max: model.end, step: model.step, value: model.value}))
  follow(model, ["value"], () => { reading.textContent = model.value.toFixed(model.decimals) })
  const label = labelled(model, "slider", input)
  input.before(reading)
  return label
}

function numberBox({model}) {
  const input = h("input", {type: "number", onchange: () => {
    const within = Math.min(Math.max(input.valueAsNumber, model.start ?? -Infinity), model.end ?? Infinity)
    input.value = model.value = Number.isNaN(within) ? null : within
  }})
  input.step = model.step  // without a `min`, from which the steps would be counted
  follow(model, ["value"], () => { input.value = model.value ?? "" })
  follow(model, ["placeholder"], () => { input.placeholder = model.placeholder })
  return labelled(model, "field", input)
}

function select({model}) {
  const menu = h("select", {onchange: () => { model.chosen = model.labels[menu.selectedIndex] }})
  follow(model, ["labels"], () => menu.replaceChildren(...model.labels.map((label) => h("option", {}, label))))
  follow(model, ["labels", "chosen"], () => { menu.selectedIndex = model.labels.indexOf(model.chosen) })
  return labelled(model, "field", menu)
}

function segments({model}) {
  const buttons = model.labels.map((label) => h("button", {onclick: () => { model.chosen = label }}, label))
  follow(model, ["chosen"], () => buttons.forEach((each) => { each.ariaPressed = each.textContent === model.chosen }))
  return h("div", {className: "row", role: "group"}, ...buttons)
}
