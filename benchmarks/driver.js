// Runs in the page before the app does: what driver.py needs to see from the inside.

window.named = (name) => [...Bokeh.documents[0].all_models].findLast((model) => model.name === name)
window.received = 0

{
  let socket = null
  let patches = 0
  const send = WebSocket.prototype.send
  WebSocket.prototype.send = function (data) {
    if (socket === null) {
      socket = this
      socket.addEventListener("message", ({data}) => {
        patches += String(data).includes('"PATCH-DOC"')
        received += data.byteLength ?? data.length
      })
    }
    patches += typeof data === "string" && data.includes('"PATCH-DOC"')
    send.call(this, data)
  }

  // Asks the server a question, which it answers in turn; gives the number of changes that have passed so far.
  window.roundTrip = async () => {
    await new Promise((painted) => setTimeout(() => requestAnimationFrame(() => setTimeout(painted)), 60))
    const msgid = `driver-${Math.random()}`
    await new Promise((answered) => {
      const listen = ({data}) => String(data).includes(msgid) && answered(socket.removeEventListener("message", listen))
      socket.addEventListener("message", listen)
      for (const part of [{msgid, msgtype: "SERVER-INFO-REQ"}, {}, {}]) socket.send(JSON.stringify(part))
    })
    return patches
  }
}

// The time, in milliseconds since the epoch, of the first frame after `test` has come true.
window.frameWhen = async (test) => {
  const deadline = Date.now() + 60_000
  while (!test()) {
    if (Date.now() > deadline) throw new Error(`This never came true: ${test}`)
    await new Promise((wake) => setTimeout(wake, 15))
  }
  await new Promise(requestAnimationFrame)
  return Date.now()
}

// Whether the mark has data, and every plot that the page shows has been laid out and painted.
window.isDrawn = (figure, mark) => {
  if (!window.Bokeh?.documents?.[0]?.is_idle || !named(`${figure}/${mark}`)?.get_length()) return false
  const plots = [...Bokeh.index.all_views()].filter((view) => view.repainted && view.parent.el.checkVisibility())
  return plots.length > 0 && plots.every((view) =>
    view.has_finished() && !view._needs_paint && view.el.clientWidth > 50
    && Math.abs(view.bbox.width - view.el.clientWidth) < 2 && view.parent.container.querySelector(".message").hidden)
}

window.stopwatch = {
  watched: new WeakSet(),
  arm(name) {
    this.started = null
    const before = named(name)?.data
    this.changed = () => {
      const source = named(name)
      return source?.get_length() && source.data !== before
    }
    for (const view of Bokeh.index.all_views()) {
      if (view.repainted && !this.watched.has(view)) {
        this.watched.add(view)
        view.repainted.connect(() => setTimeout(() => { this.painted = Date.now() }))
      }
    }
  },
}
for (const kind of ["keydown", "pointerup"]) {
  addEventListener(kind, (event) => { stopwatch.started ??= performance.timeOrigin + event.timeStamp }, true)
}
