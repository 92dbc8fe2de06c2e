export function render({model, el}) {
  const dialog = h("dialog", {onclick: ({target}) => target === dialog && dialog.close()})
  const button = (label, onclick) => h("button", {className: "outlined", onclick}, label)
  const copy = (label, text) => button(label, async ({target}) => {
    await navigator.clipboard.writeText(text)
    target.textContent = "Copied"
  })

  function show(title, explanation, content, ...buttons) {
    dialog.ariaLabel = title
    dialog.replaceChildren(h("div", {className: "sheet"},
      h("h2", {}, title),
      h("p", {className: "hint"}, explanation),
      content,
      h("footer", {}, ...buttons, button("Close", () => dialog.close()))))
    dialog.showModal()
  }

  function showSettings(settings) {
    const link = `${location.origin}${location.pathname}?${new URLSearchParams({settings})}`
    const file = h("input", {type: "file", accept: ".json", hidden: true, onchange: async () => {
      model.send_msg({restore: await file.files[0].slice(0, 10_000_000).text()})
      dialog.close()
    }})
    const fits = link.length <= 30_000  // servers refuse longer addresses
    show("Settings", "The link and the file restore this view. They name the catalogue, but hold none of its rows.",
      fits ? h("pre", {className: "address"}, link) : h("p", {}, "The selection is too large for a link. Save the file."),
      fits ? copy("Copy link", link) : "",
      button("Save file", () => saveFile("pdfe-settings.json", JSON.stringify(JSON.parse(settings), null, 2))),
      button("Load file", () => file.click()),
      file)
  }

  function showScript(script) {
    show("Python", "This script remakes what the tab shows. Run it in the folder that holds the catalogue.",
      h("pre", {tabIndex: 0}, script),
      copy("Copy", script),
      button("Save script", () => saveFile("pdfe_script.py", script)))
  }

  model.on("msg:custom", ({settings, script}) => settings ? showSettings(settings) : showScript(script))
  el.className = "share"
  el.append(
    h("button", {onclick: () => model.send_msg({show: "script"})}, "Show Python"),
    h("button", {onclick: () => model.send_msg({show: "settings"})}, "Share"),
    dialog,
  )
}
