//! The registry's parameters and named values, from tables that the product does not read.

pub struct Parameter {
    pub is_platform: bool,
    pub symbol: &'static str,
    pub id: u32,
    pub c_type: &'static str,
    /// Versions or extensions, any of which will do, joined by `|`. Or `-` for none, `?` unknown.
    pub gate: &'static str,
    pub is_alias: bool,
    pub in_oldest_oracle: bool,
}

pub struct Named {
    pub c_type: &'static str,
    pub symbol: &'static str,
    pub value: u64,
}

pub fn parameters() -> impl Iterator<Item = Parameter> {
    rows(include_str!("../../data/parameters.tsv")).map(|row| Parameter {
        is_platform: row[0] == "platform",
        symbol: row[1],
        id: hex(row[2]) as u32,
        c_type: row[3],
        gate: row[4],
        is_alias: !row[5].is_empty(),
        in_oldest_oracle: row[7] == "yes",
    })
}

pub fn named_values() -> impl Iterator<Item = Named> {
    let rows = rows(include_str!("../../data/values.tsv"));
    rows.map(|row| Named { c_type: row[0], symbol: row[1], value: hex(row[2]) })
}

fn rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect())
}

fn hex(text: &str) -> u64 {
    u64::from_str_radix(text.trim_start_matches("0x"), 16).unwrap()
}
