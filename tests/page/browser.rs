//! Drives headless Chromium over its DevTools pipe, with real clicks and keys.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::support::Scratch;

pub(crate) const PHONE: u32 = 390;
const DESKTOP: u32 = 1280;
const HEIGHT: u32 = 800;

/// Chromium reads its pipe from descriptor 3, and writes it to 4.
const LAUNCH: &str = r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;
const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --hide-scrollbars";

/// What the tests' expressions can use.
const HELPERS: &str = r#"
    const one = (selector) => document.querySelector(selector);
    const seen = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
    const words = (element) => (element.innerText ?? element.textContent).trim().replace(/\s+/g, " ");
    const box = (element) => element.getBoundingClientRect();
"#;

/// Runs `test` on a fresh tab with `page.html`, once at each width.
pub(crate) fn at_both_widths(scratch: &Scratch, test: impl Fn(&mut Browser)) {
    let mut browser = Browser::start();
    for width in [PHONE, DESKTOP] {
        eprintln!("at {width} px");
        browser.new_tab(width);
        browser.visit(&format!("file://{}", scratch.path("page.html").display()));
        assert_eq!(browser.get::<[u32; 2]>("[innerWidth, innerHeight]"), [width, HEIGHT]);
        test(&mut browser);
    }
}

pub(crate) struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    has_loaded: bool,
    pub(crate) width: u32,
    _profile: tempfile::TempDir,
}

impl Browser {
    fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut process = Command::new("sh")
            .args(["-c", LAUNCH, "sh"])
            .args(FLAGS.split_whitespace())
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        Self {
            process,
            answers,
            session: None,
            calls: 0,
            has_loaded: false,
            width: 0,
            _profile: profile,
        }
    }

    fn new_tab(&mut self, width: u32) {
        (self.session, self.width) = (None, width);
        self.call(
            "Browser.grantPermissions",
            json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}),
        );
        let tab =
            self.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached =
            self.call("Target.attachToTarget", json!({"targetId": tab, "flatten": true}));
        self.session = Some(attached["sessionId"].take());
        for domain in ["Page", "Runtime", "Log"] {
            self.call(&format!("{domain}.enable"), json!({}));
        }
        // A window cannot be as narrow as a phone.
        let screen =
            json!({"width": width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
    }

    fn send(&mut self, method: &str, params: Value) {
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": params});
        self.session.iter().for_each(|session| message["sessionId"] = session.clone());
        // If it is gone, the wait for its answer says so.
        let _ = self.process.stdin.as_ref().unwrap().write_all(format!("{message}\0").as_bytes());
    }

    /// An error in the page's script, or a load that its policy refused, fails the test.
    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.answers.read_until(0, &mut bytes).unwrap();
        assert_eq!(bytes.pop(), Some(0), "chromium is not on PATH, or has died");
        let message: Value = serde_json::from_slice(&bytes).unwrap();
        let is_error = message["params"]["entry"]["level"] == "error";
        assert!(!is_error && message["method"] != "Runtime.exceptionThrown", "{message}");
        self.has_loaded |= message["method"] == "Page.loadEventFired";
        message
    }

    #[track_caller]
    pub(crate) fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        loop {
            let mut message = self.receive();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
        }
    }

    pub(crate) fn visit(&mut self, url: &str) {
        self.has_loaded = false;
        self.call("Page.navigate", json!({"url": url}));
        while !self.has_loaded {
            self.receive();
        }
    }

    /// Goes back one step, and waits until the page is there.
    pub(crate) fn back(&mut self) {
        let history = self.call("Page.getNavigationHistory", json!({}));
        let entry = &history["entries"][history["currentIndex"].as_u64().unwrap() as usize - 1];
        self.call("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]}));
        let there =
            format!("location.href === {} && document.readyState === 'complete'", entry["url"]);
        crate::mock::eventually("the page is back", {
            let this = std::cell::RefCell::new(self);
            move || {
                let mut this = this.borrow_mut();
                // Between two documents, the question itself may fail.
                this.send("Runtime.evaluate", json!({"expression": there}));
                let calls = this.calls;
                let answer = std::iter::repeat_with(|| this.receive()).find(|it| it["id"] == calls);
                answer.is_some_and(|it| it["result"]["result"]["value"] == true)
            }
        });
    }

    /// The value of a JavaScript expression.
    #[track_caller]
    pub(crate) fn get<T: DeserializeOwned>(&mut self, expression: &str) -> T {
        let expression = format!("(async () => {{ {HELPERS} return ({expression}); }})()");
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{answer}");
        serde_json::from_value(answer["result"]["value"].take()).unwrap()
    }

    /// The text of each visible element.
    #[track_caller]
    pub(crate) fn texts(&mut self, selector: &str) -> Vec<String> {
        self.get(&format!("seen({selector:?}).map(words)"))
    }

    /// Whether the first visible element lies wholly in the window.
    #[track_caller]
    pub(crate) fn is_in_view(&mut self, selector: &str) -> bool {
        self.get(&format!(
            "((it) => it.top >= 0 && it.bottom <= innerHeight && it.left >= 0 && it.right <= innerWidth)
             (box(seen({selector:?})[0]))"
        ))
    }

    /// Clicks the first visible element whose text holds `words`.
    #[track_caller]
    pub(crate) fn click(&mut self, selector: &str, words: &str) {
        let [x, y]: [f64; 2] = self.get(&format!(
            "((it) => {{
                 it.scrollIntoView({{ block: 'nearest' }});
                 if (!it.closest('thead') && box(it).top < 40) scrollBy(0, -40);
                 const {{ x, y, width, height }} = it.getClientRects()[0];
                 return [x + width / 2, y + height / 2];
             }})(seen({selector:?}).find((it) => it.textContent.includes({words:?})))"
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Replaces the words in the filter.
    pub(crate) fn filter(&mut self, words: &str) {
        self.get::<()>("(one('#filter').focus({ preventScroll: true }), one('#filter').select())");
        self.call("Input.insertText", json!({"text": words}));
    }

    pub(crate) fn press(&mut self, key: &str) {
        let (code, text) = if key == "Enter" { (13, "\r") } else { (9, "") };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    pub(crate) fn emulate(&mut self, media: &str, scheme: &str) {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        self.call("Emulation.setEmulatedMedia", json!({"media": media, "features": features}));
    }

    /// The name of each visible row's function.
    pub(crate) fn functions(&mut self) -> Vec<String> {
        self.get("seen('#listing [data-kind] button').map((it) => it.textContent.split(' (')[0])")
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = None;
        self.send("Browser.close", json!({}));
        let _ = std::io::copy(&mut self.answers, &mut std::io::sink());
        let _ = self.process.wait();
    }
}
