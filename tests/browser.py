"""Headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import base64
import json
import os
import signal
import subprocess
from contextlib import contextmanager

from support import wait_until

# The browser itself acts on these, and so needs more than their names.
NATIVE_KEYS = {
    "Tab": {"windowsVirtualKeyCode": 9},
    "Enter": {"windowsVirtualKeyCode": 13, "text": "\r"},
}


class Browser:
    def __init__(self, process):
        self._process = process
        self._unread = b""
        self._session = {}
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ["Network", "Runtime", "Log"]:
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        request = {"id": 1, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while True:
            while b"\0" not in self._unread:
                more = self._process.stdout.read1()
                assert more, "Chromium has ended"
                self._unread += more
            text, self._unread = self._unread.split(b"\0", 1)
            message = json.loads(text)
            if "id" in message:
                assert "error" not in message, message
                return message["result"]
            self.events.append(message)

    def evaluate(self, script):
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def open(self, path, scheme="light", width=1200):
        """Returns once every chart is drawn. A narrow window is a phone's, with a touch screen."""
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": width < 600}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.call("Emulation.setTouchEmulationEnabled", enabled=size["mobile"])
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        self.evaluate("window.stale = true")
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        wait_until(lambda: self.evaluate("!window.stale && document.readyState == 'complete'"))
        self.wait_until_drawn()

    def wait_until_drawn(self):
        wait_until(lambda: self.evaluate("document.body.ariaBusy != 'true'"))

    def each(self, selector, expression="node.innerText ?? node.textContent"):
        """What an expression gives for each `node` that matches."""
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{nodes}.map(node => {expression})")

    def boxes(self, selector):
        return self.each(selector, "node.getBoundingClientRect().toJSON()")

    def place_in(self, selector, across=0.5, down=0.5):
        """Scrolls to the first element that matches, and gives a place in it."""
        node = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{node}.scrollIntoView({{block: 'center'}})")
        box = self.boxes(selector)[0]
        return {"x": box["x"] + box["width"] * across, "y": box["y"] + box["height"] * down}

    def point_at(self, *where):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **self.place_in(*where))

    def click(self, *where):
        place = self.place_in(*where)
        for kind in ["mousePressed", "mouseReleased"]:
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)
        self.wait_until_drawn()

    def tap(self, *where):
        self.call("Input.synthesizeTapGesture", gestureSourceType="touch", **self.place_in(*where))

    def pinch(self, *where):
        """Spreads two fingers."""
        middle = self.place_in(*where)
        for step, apart in enumerate(range(20, 130, 10)):
            fingers = [
                middle | {"x": middle["x"] + side * apart, "id": side + 1} for side in (-1, 1)
            ]
            kind = "touchMove" if step else "touchStart"
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=fingers)
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def press(self, key):
        codes = NATIVE_KEYS.get(key, {})
        for kind in ["keyDown", "keyUp"]:
            self.call("Input.dispatchKeyEvent", type=kind, key=key, code=key, **codes)

    def print_on_a4(self, path):
        printed = self.call("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)
        path.write_bytes(base64.b64decode(printed["data"]))
        return path

    def screenshot(self, path):
        whole = self.call("Page.getLayoutMetrics")["cssContentSize"] | {"scale": 1}
        picture = self.call("Page.captureScreenshot", captureBeyondViewport=True, clip=whole)
        path.write_bytes(base64.b64decode(picture["data"]))


@contextmanager
def chromium(program, profile):
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--no-proxy-server", *offline]
    # The protocol runs on descriptors 3 and 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program]
    command += [*options, "--remote-debugging-pipe", f"--user-data-dir={profile}"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        try:
            yield Browser(process)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
