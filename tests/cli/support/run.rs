//! What a program printed, and how it ended.

use std::process::{Command, Output};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

#[derive(Debug)]
pub struct Run {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        let text = |bytes| String::from_utf8(bytes).expect("output in UTF-8");
        let status = output.status.code();
        Run { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn expect(self, status: i32) -> Run {
        assert_eq!(self.status, Some(status), "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Run {
        assert!(self.stderr.contains(text), "no {text:?} in stderr:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Run {
        assert!(self.stdout.contains(text), "no {text:?} in stdout:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Run {
        assert!(!self.stdout.contains(text), "{text:?} in stdout:\n{}", self.stdout);
        self
    }

    /// The lines of stderr, but for those that a slow machine causes.
    pub fn complaints(&self) -> Vec<&str> {
        self.stderr.lines().filter(|line| !line.starts_with("clinfo: waiting")).collect()
    }

    /// The value on each line of text or raw output that has this label.
    pub fn values(&self, label: &str) -> Vec<&str> {
        let lines = self.stdout.lines().map(super::compatible::split);
        lines.filter(|(found, _)| *found == label).map(|(_, value)| value).collect()
    }

    /// Each of `doctor`'s findings as `severity id`, and `confirmed` if it was.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let describe = |finding: &Value| {
            assert!(finding["remedy"] != "", "{finding}");
            let [severity, id] = ["severity", "id"].map(|key| finding[key].as_str().unwrap());
            format!(
                "{severity} {id}{}",
                if finding["confirmed"] == true { " confirmed" } else { "" }
            )
        };
        let found =
            self.json()["findings"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>();
        let has_error = found.iter().any(|finding| finding.starts_with("error"));
        assert_eq!(self.status, Some(has_error.into()), "{found:?}");
        found
    }

    /// The commands of `doctor`'s first finding.
    #[track_caller]
    pub fn commands(&self) -> Vec<String> {
        serde_json::from_value(self.json()["findings"][0]["commands"].take()).unwrap()
    }

    /// Parses stdout, and refuses a repeated key.
    #[track_caller]
    pub fn json(&self) -> Value {
        static STRING: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#""([^"\\]|\\.)*""#).unwrap());
        let parsed = serde_json::from_str(&self.stdout);
        let value: Value = parsed.unwrap_or_else(|error| panic!("{error}:\n{}", self.stdout));
        let strings = |json: &str| STRING.find_iter(json).count();
        assert_eq!(strings(&self.stdout), strings(&value.to_string()), "a key repeats");
        value
    }
}
