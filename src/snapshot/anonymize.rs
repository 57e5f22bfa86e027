//! Taking out of a snapshot what identifies a machine or its user.

use super::failure::Cause;
use super::fault::Culprit;
use super::machine::Snapshot;
use super::mask::{MASK, Mask};
use super::value::{Answers, Value};
use crate::catalog;

impl Snapshot {
    pub fn anonymize(&mut self, mask: &Mask) {
        self.origin.host = None;
        for platform in &mut self.platforms {
            anonymize_answers(&mut platform.answers, mask);
            for (_, answers) in platform.devices_mut() {
                anonymize_answers(answers, mask);
            }
        }
        for call in &mut self.null_behavior {
            hide(&mut call.devices, mask);
            hide(&mut call.platform, mask);
            hide([&mut call.outcome], mask);
        }
        if let Some(failure) = &mut self.start_failure
            && let Cause::NoLoader(reason) = &mut failure.cause
        {
            hide([reason], mask);
        }
        for fault in &mut self.faults {
            anonymize_culprit(&mut fault.culprit, mask);
        }
    }
}

fn hide<'a>(texts: impl IntoIterator<Item = &'a mut String>, mask: &Mask) {
    for text in texts {
        *text = mask.apply(text);
    }
}

fn anonymize_culprit(culprit: &mut Culprit, mask: &Mask) {
    match culprit {
        Culprit::Loader => {}
        Culprit::Platform { platform_name, .. } => hide(platform_name, mask),
        Culprit::Device { name, platform_name, .. } => {
            hide(name, mask);
            hide(platform_name, mask);
        }
        Culprit::Icds(icds) => {
            for icd in icds {
                icd.contents = mask.apply(&icd.library()).into();
                if let Some(file) = &mut icd.file {
                    *file = mask.apply(&file.to_string_lossy()).into();
                }
            }
        }
    }
}

fn anonymize_answers(answers: &mut Answers, mask: &Mask) {
    for (&id, answer) in answers {
        let Ok(Value::Text(text)) = answer else { continue };
        if catalog::by_id(id).is_some_and(|param| param.is_private()) {
            *text = text.replace(char::is_alphanumeric, &MASK.to_string());
        } else {
            *text = mask.apply(text);
        }
    }
}
