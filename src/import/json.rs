//! A snapshot from the output of `--json`: the reverse of `report::json`.

use super::json_tree::Json;
use super::outcome::{Import, Skipped};
use super::words;
use crate::catalog;
use crate::catalog::*;
use crate::snapshot::{
    Answer, Answers, ApiVersion, Devices, Failure, Loader, NamedVersion, Platform, QueueFamily,
    Snapshot, Value,
};

/// `None` if it is some other program's JSON.
pub fn read(text: &str) -> Option<Import> {
    let (json, is_whole) = Json::parse(text);
    let is_rewritten = !text.starts_with("{ \"platforms\" : ");
    let mut reader = Reader { skipped: Skipped::default(), understood: 0, is_rewritten };
    let list = |key| {
        let items = json.get(key).map_or(&[][..], Json::items);
        let last = items.iter().rposition(|item| !matches!(item, Json::Nothing) || is_whole);
        &items[..last.map_or(0, |last| last + 1)]
    };
    let (platforms, lists) = (list("platforms"), list("devices"));
    let mut snapshot =
        Snapshot { is_partial: !is_whole && lists.is_empty(), ..Snapshot::default() };
    for number in 0..platforms.len().max(lists.len()) {
        let about = platforms.get(number).unwrap_or(&Json::Nothing);
        let platform =
            reader.platform(number as u32, about, lists.get(number).unwrap_or(&Json::Nothing));
        // With `-d`, platforms have no properties.
        snapshot.is_partial |= platform.answers.is_empty();
        snapshot.platforms.push(platform);
    }
    snapshot.platform_count = snapshot.platforms.len() as u32;
    let version = |loader: &Json| ApiVersion::parse_bare(loader.get("_detected_version")?.text()?);
    snapshot.loader = json.get("icd_loader").map(|loader| Loader {
        detected_version: version(loader),
        answers: reader.answers(loader, CL_ICDL_NAME),
    });
    snapshot.faults = list("faults")
        .iter()
        .filter_map(|fault| serde_json::from_value(fault.to_value()).ok())
        .collect();

    let is_bare = json.members().iter().all(|(key, value)| {
        matches!((key.as_str(), value), ("platforms" | "devices", Json::Array(items)) if items.is_empty())
    });
    let has_lists = lists.iter().any(|list| list.get("online").is_some());
    let has_symbols = reader.understood > 0 || !snapshot.faults.is_empty();
    let cut =
        (!is_whole).then(|| "the report is cut off: its JSON ends early or is damaged".into());
    let warnings = cut.into_iter().chain(reader.skipped.warning("value")).collect();
    (has_symbols || has_lists || (is_bare && json.get("platforms").is_some()))
        .then_some(Import { snapshot, warnings })
}

struct Reader {
    skipped: Skipped,
    understood: usize,
    /// Whether another program has read and written it, and so dropped repeated keys.
    is_rewritten: bool,
}

impl Reader {
    fn platform(&mut self, number: u32, about: &Json, lists: &Json) -> Platform {
        let answers = self.answers(about, CL_PLATFORM_NAME);
        let online = self.devices(lists, "online", "error");
        let is_broken =
            matches!(lists.get("online").and_then(|list| list.items().last()), Some(Json::Nothing));
        let omitted = (online.is_some() && !is_broken && !answers.is_empty()).then_some(0);
        let offline = self.devices(lists, "offline", "offline_error");
        let online = online.unwrap_or(Ok(Vec::new()));
        Platform { answers, offline, omitted, ..Platform::new(number, online) }
    }

    fn devices(&mut self, lists: &Json, key: &str, error_key: &str) -> Option<Devices> {
        if let Some(failure) = lists.get(error_key).and_then(|cell| Failure::parse(cell.text()?)) {
            return Some(Err(failure));
        }
        let Json::Array(devices) = lists.get(key)? else { return None };
        let devices = devices.iter().filter(|device| match device {
            // The text broke off before its first value.
            Json::Object(members) => !matches!(members.first(), Some((_, Json::Nothing))),
            _ => !matches!(device, Json::Nothing),
        });
        Some(Ok(devices.map(|device| self.answers(device, CL_DEVICE_NAME)).collect()))
    }

    /// With `-l`, the value of `name` stands in place of the object.
    fn answers(&mut self, object: &Json, name: &'static Param) -> Answers {
        let listed = object.text().and_then(|_| self.answer(name, object));
        let mut answers = Answers::from_iter(listed.map(|answer| (name.id, answer)));
        for (key, json) in object.members() {
            let param = catalog::by_symbol(key);
            match param.zip(param.and_then(|param| self.answer(param, json))) {
                Some((param, answer)) => {
                    self.understood += 1;
                    answers.insert(param.id, answer);
                }
                None if matches!(key.as_str(), "" | "_detected_version") => {}
                None => self.skipped.add(1, key),
            }
        }
        answers
    }

    fn answer(&self, param: &Param, json: &Json) -> Option<Answer> {
        match json.text().and_then(Failure::parse) {
            Some(failure) => Some(Err(failure)),
            None => self.value(param, json).map(Ok),
        }
    }

    fn value(&self, param: &Param, json: &Json) -> Option<Value> {
        let numbers =
            |items: &mut dyn Iterator<Item = &Json>| items.map(Json::number).collect::<Option<_>>();
        Some(match (param.kind, json) {
            (kind, Json::Text(text)) => words::value(kind, text)?,
            (Kind::Text, _) | (_, Json::Nothing) => return None,
            (kind, Json::Integer(number)) => words::value(kind, &number.to_string())?,
            (Kind::Strings, Json::Array(items)) => Value::Texts(
                items.iter().map(|item| item.text().map(String::from)).collect::<Option<_>>()?,
            ),
            (Kind::BitsList(_), Json::Array(items)) => Value::Numbers(numbers(&mut items.iter())?),
            (kind, Json::Array(items)) => {
                let word = |item: &Json| match item {
                    Json::Integer(number) => Some(number.to_string()),
                    _ => item.text().map(String::from),
                };
                words::value(kind, &items.iter().map(word).collect::<Option<Vec<_>>>()?.join(","))?
            }
            (Kind::NameVersions, _) => self.versions(param, json)?,
            (Kind::QueueFamilies, _) => {
                words::queue_families(by_name(json).map(queue_family).collect::<Option<_>>()?)
            }
            (Kind::DotProductAcceleration, Json::Object(flags)) => {
                Value::Numbers(numbers(&mut flags.iter().map(|(_, flag)| flag))?)
            }
            (kind, _) => words::value(kind, &json.number()?.to_string())?,
        })
    }

    fn versions(&self, param: &Param, json: &Json) -> Option<Value> {
        let named = |(name, version): (&String, &Json)| {
            Some(NamedVersion { name: name.clone(), version: version.number()? })
        };
        let list: Vec<_> = by_name(json).map(named).collect::<Option<_>>()?;
        let may_repeat =
            param == CL_DEVICE_OPENCL_C_ALL_VERSIONS || param == CL_DEVICE_ILS_WITH_VERSION;
        let is_thinned = self.is_rewritten && may_repeat && list.len() == 1;
        Some(if is_thinned { Value::Versions(list).partial(0) } else { Value::Versions(list) })
    }
}

/// The members of an object, with each `versions` list expanded into repeated members.
fn by_name(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.members().iter().flat_map(|(name, member)| {
        let all = member.get("versions").map_or(std::slice::from_ref(member), Json::items);
        all.iter().map(move |one| (name, one))
    })
}

fn queue_family((name, json): (&String, &Json)) -> Option<QueueFamily> {
    let number = |key| json.get(key)?.number();
    let (count, properties) = (number("count")?, number("proprerties")?);
    let capabilities = number("capabilities")?;
    Some(QueueFamily { name: name.clone(), count, properties, capabilities })
}
