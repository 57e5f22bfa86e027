//! A snapshot from the output of `--json`: the reverse of `report::json`.

use super::tree::Json;
use crate::catalog::{self, *};
use crate::import::outcome::{Import, Skipped};
use crate::import::words;
use crate::snapshot::{
    Answer, Answers, ApiVersion, Devices, Failure, Loader, NamedVersion, Platform, QueueFamily,
    Snapshot, Value,
};

/// `json` is what could be parsed of `text`. `None` if it is some other program's JSON.
pub fn read(json: &Json, text: &str, is_whole: bool) -> Option<Import> {
    let is_rewritten = !text.starts_with("{ \"platforms\" : ");
    let mut reader = Reader { skipped: Skipped::default(), understood: 0, is_whole, is_rewritten };
    let snapshot = reader.snapshot(json);
    let has_lists = reader.list(json, "devices").iter().any(|list| list.get("online").is_some());
    if reader.understood == 0 && snapshot.faults.is_empty() && !has_lists && !is_empty_report(json)
    {
        return None;
    }
    let mut warnings = Vec::new();
    if !is_whole {
        warnings.push("the report is cut off: its JSON ends early or is damaged".into());
    }
    warnings.extend(reader.skipped.warning("value"));
    Some(Import { snapshot, warnings })
}

/// That of a machine without platforms.
fn is_empty_report(json: &Json) -> bool {
    let is_empty_list = |(key, value): &(String, Json)| matches!((key.as_str(), value), ("platforms" | "devices", Json::Array(items)) if items.is_empty());
    json.get("platforms").is_some() && json.members().iter().all(is_empty_list)
}

struct Reader {
    skipped: Skipped,
    understood: usize,
    is_whole: bool,
    /// Whether another program has read and written it, and so dropped repeated keys.
    is_rewritten: bool,
}

impl Reader {
    fn snapshot(&mut self, json: &Json) -> Snapshot {
        let (platforms, lists) = (self.list(json, "platforms"), self.list(json, "devices"));
        let mut snapshot =
            Snapshot { is_partial: !self.is_whole && lists.is_empty(), ..Snapshot::default() };
        for number in 0..platforms.len().max(lists.len()) {
            let about = platforms.get(number).unwrap_or(&Json::Nothing);
            let devices = lists.get(number).unwrap_or(&Json::Nothing);
            let platform = self.platform(number as u32, about, devices);
            // With `-d`, platforms have no properties.
            snapshot.is_partial |= platform.answers.is_empty();
            snapshot.platforms.push(platform);
        }
        snapshot.platform_count = snapshot.platforms.len() as u32;
        if let Some(loader) = json.get("icd_loader") {
            let version = loader.get("_detected_version").and_then(Json::text);
            snapshot.loader = Some(Loader {
                detected_version: version.and_then(ApiVersion::parse_bare),
                answers: self.answers(loader, CL_ICDL_NAME),
            });
        }
        for fault in self.list(json, "faults") {
            snapshot.faults.extend(serde_json::from_value(fault.to_value()).ok());
        }
        snapshot
    }

    /// The items of an array, without the marks of where it broke off.
    fn list<'a>(&self, json: &'a Json, key: &str) -> &'a [Json] {
        let mut items = json.get(key).map_or(&[][..], Json::items);
        while let [earlier @ .., Json::Nothing] = items
            && !self.is_whole
        {
            items = earlier;
        }
        items
    }

    fn platform(&mut self, number: u32, about: &Json, lists: &Json) -> Platform {
        let answers = self.answers(about, CL_PLATFORM_NAME);
        let online = self.devices(lists, "online", "error");
        let offline = self.devices(lists, "offline", "offline_error");
        let last = lists.get("online").and_then(|list| list.items().last());
        let is_complete =
            online.is_some() && !matches!(last, Some(Json::Nothing)) && !answers.is_empty();
        let omitted = if is_complete { Some(0) } else { None };
        Platform {
            answers,
            offline,
            omitted,
            ..Platform::new(number, online.unwrap_or(Ok(Vec::new())))
        }
    }

    fn devices(&mut self, lists: &Json, key: &str, error_key: &str) -> Option<Devices> {
        if let Some(failure) = lists.get(error_key).and_then(Json::text).and_then(Failure::parse) {
            return Some(Err(failure));
        }
        let Json::Array(items) = lists.get(key)? else { return None };
        let mut devices = Vec::new();
        for item in items {
            // The text may have broken off before its first value.
            let first = item.members().first().map_or(item, |(_, value)| value);
            if !matches!(first, Json::Nothing) {
                devices.push(self.answers(item, CL_DEVICE_NAME));
            }
        }
        Some(Ok(devices))
    }

    /// With `-l`, the value of `name` stands in place of the object.
    fn answers(&mut self, object: &Json, name: &'static Param) -> Answers {
        let mut answers = Answers::new();
        if let Some(answer) = self.answer(name, object) {
            answers.insert(name.id, answer);
        }
        for (key, json) in object.members() {
            if let Some(param) = catalog::by_symbol(key)
                && let Some(answer) = self.answer(param, json)
            {
                self.understood += 1;
                answers.insert(param.id, answer);
            } else if !matches!(key.as_str(), "" | "_detected_version") {
                self.skipped.add(key);
            }
        }
        answers
    }

    fn answer(&self, param: &Param, json: &Json) -> Option<Answer> {
        match json.text().and_then(|text| words::failure(param.kind, text)) {
            Some(failure) => Some(Err(failure)),
            None => self.value(param, json).map(Ok),
        }
    }

    fn value(&self, param: &Param, json: &Json) -> Option<Value> {
        match (param.kind, json) {
            (kind, Json::Text(text)) => words::value(kind, text),
            (Kind::Text, _) | (_, Json::Nothing) => None,
            (kind, Json::Integer(number)) => words::value(kind, &number.to_string()),
            (kind, Json::Array(items)) => list_value(kind, items),
            (Kind::NameVersions, _) => self.versions(param, json),
            (Kind::QueueFamilies, _) => {
                let families = by_name(json).map(queue_family).collect::<Option<_>>()?;
                Some(words::queue_families(families))
            }
            (Kind::DotProductAcceleration, Json::Object(flags)) => flags
                .iter()
                .map(|(_, flag)| flag.number())
                .collect::<Option<_>>()
                .map(Value::Numbers),
            (kind, _) => words::value(kind, &json.number()?.to_string()),
        }
    }

    fn versions(&self, param: &Param, json: &Json) -> Option<Value> {
        let mut list = Vec::new();
        for (name, version) in by_name(json) {
            list.push(NamedVersion { name: name.clone(), version: version.number()? });
        }
        let may_repeat =
            param == CL_DEVICE_OPENCL_C_ALL_VERSIONS || param == CL_DEVICE_ILS_WITH_VERSION;
        let is_thinned = self.is_rewritten && may_repeat && list.len() == 1;
        Some(if is_thinned { Value::Versions(list).partial(0) } else { Value::Versions(list) })
    }
}

fn list_value(kind: Kind, items: &[Json]) -> Option<Value> {
    if let Kind::BitsList(_) = kind {
        return items.iter().map(Json::number).collect::<Option<_>>().map(Value::Numbers);
    }
    let mut texts = Vec::new();
    for item in items {
        texts.push(match item {
            Json::Integer(number) => number.to_string(),
            _ => item.text()?.into(),
        });
    }
    match kind {
        Kind::Strings => Some(Value::Texts(texts)),
        _ => words::value(kind, &texts.join(",")),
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
    Some(QueueFamily {
        name: name.clone(),
        count: json.get("count")?.number()?,
        properties: json.get("proprerties")?.number()?,
        capabilities: json.get("capabilities")?.number()?,
    })
}
