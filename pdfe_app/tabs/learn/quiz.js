export function render({model, el}) {
  let guess = null
  const text = h("span"), options = h("div", {className: "options"}), answer = h("p", {ariaLive: "polite"})
  const toggle = h("button", {className: "turn", onclick: () => model.send_msg(!model.question.revealed)})
  const choose = (index) => {
    guess = index
    model.question.revealed ? draw() : model.send_msg(true)
  }
  el.append(h("div", {className: "sheet"}, h("h3", {}, h("em", {}, "Predict"), text), options, answer))

  function draw() {
    const {question, choices = [], right, explanation, revealed} = model.question
    // The buttons stay while the question does, so that the keyboard's focus stays too.
    if (text.textContent !== question) {
      text.textContent = question
      const buttons = choices.map((choice, index) => h("button", {onclick: () => choose(index)}, choice))
      options.replaceChildren(...buttons, toggle)
      guess = null
    }
    if (!revealed) guess = null
    choices.forEach((_, index) => {
      options.children[index].className = revealed && index === right ? "right" : index === guess ? "wrong" : ""
    })
    toggle.textContent = revealed ? "Hide" : "Reveal"
    const verdict = guess === null ? "" : guess === right ? "Right. " : "Not quite. "
    answer.className = revealed ? "" : "waiting"
    answer.replaceChildren(...(revealed ? [h("b", {}, verdict), explanation] : ["Choose an answer, and the plots will show it."]))
  }
  follow(model, ["question"], draw)
}
