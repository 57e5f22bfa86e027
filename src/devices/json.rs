//! The listing as JSON, and its schema.

use indexmap::IndexMap;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde::Serialize;

use super::choice::Columns;
use super::column::Column;
use super::listing::Listing;
use crate::fields::{Datum, Field};
use crate::text::with_unit;

/// The user chooses its keys, so the schema comes from the fields' types.
#[derive(Serialize)]
pub struct DeviceJson<'a>(IndexMap<&'a str, Option<&'a Datum>>);

pub fn devices(listing: &Listing) -> Vec<DeviceJson<'_>> {
    let mut devices = Vec::new();
    for row in &listing.rows {
        let cells = listing.cells(row).map(|(column, datum)| (column.name.as_str(), datum));
        devices.push(DeviceJson(cells.collect()));
    }
    devices
}

/// That of named columns requires them. Any other fits every choice of columns.
pub fn schema(columns: &Columns, generator: &mut SchemaGenerator) -> Schema {
    let device = match columns {
        Columns::Named(columns) => {
            let properties = properties(columns);
            let required: Vec<&str> = properties.keys().copied().collect();
            json_schema!({ "type": "object", "properties": properties, "required": required })
        }
        _ => json_schema!({
            "type": "object",
            "properties": properties(&usual_spellings()),
            "additionalProperties": generator.subschema_for::<Option<Datum>>(),
            "minProperties": 1,
        }),
    };
    json_schema!({
        "description": "An object for each device, with a key for each field that was named. \
            A value is null if it is unknown, and `all` leaves such keys out.",
        "type": "array",
        "items": device,
    })
}

fn usual_spellings() -> Vec<Column> {
    let mut columns = Vec::new();
    for field in Field::all() {
        columns.push(field.into());
        if field.name.contains('-') {
            columns.push(Column { field, name: field.name.replace('-', "_") });
        }
        if let Some(rest) = field.name.strip_prefix("CL_DEVICE_") {
            columns.extend(rest.parse::<Column>());
            columns.extend(rest.to_lowercase().parse::<Column>());
        }
    }
    columns
}

fn properties(columns: &[Column]) -> IndexMap<&str, Schema> {
    let mut properties = IndexMap::new();
    for Column { field, name } in columns {
        let description = with_unit(field.description(), field.field_type().unit());
        let (own_type, item_type) = field.json_types();
        let mut schema = json_schema!({ "description": description, "type": [own_type, "null"] });
        if let Some(item_type) = item_type {
            schema.insert("items".into(), json_schema!({ "type": item_type }).into());
        }
        properties.insert(name.as_str(), schema);
    }
    properties
}
