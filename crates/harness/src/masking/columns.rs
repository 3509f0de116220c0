//! Finds the cells of a table that stand under the name of a masked field.

use std::ops::Range;

use serde_json::{Map, Value};

use super::Masking;

const DELIMITERS: [char; 4] = [',', '\t', '|', ';'];
const LONGEST_HEADER_BYTES: usize = 16 << 10;

/// The position of each masked column, with what its cells are masked as.
pub(super) type Columns = Vec<(usize, &'static str)>;

impl Masking {
    /// Those that any list in the object names, as `columns` does beside `rows`.
    pub(super) fn columns_beside(&self, fields: &Map<String, Value>) -> Columns {
        if !fields.values().any(is_rows) {
            return Vec::new();
        }
        fields.values().flat_map(|header| self.columns_of(header)).collect()
    }

    /// `header` is a list of names, or of objects that each have a `name`.
    pub(super) fn columns_of(&self, header: &Value) -> Columns {
        let names = header.as_array().into_iter().flatten().map(|column| column.as_str().or(column["name"].as_str()));
        names.enumerate().filter_map(|(index, name)| Some((index, self.kind_of_column(name?)?))).collect()
    }

    /// In CSV, TSV and tables drawn with `|`: the lines that follow a header and have as many cells.
    pub(super) fn cells_in(&self, text: &str) -> Vec<(Range<usize>, &'static str)> {
        let (mut found, mut table, mut start) = (Vec::new(), None::<(char, usize, Columns)>, 0);
        for line in records(text) {
            let is_rule =
                line.contains("--") && !line.contains(char::is_alphabetic) && !line.contains(char::is_numeric);
            let row = table.as_ref().map(|(delimiter, width, columns)| (cells(line, *delimiter), *width, columns));
            match row.filter(|(cells, width, _)| cells.len() == *width) {
                _ if is_rule || line.trim().is_empty() => {}
                Some((cells, _, columns)) => {
                    let masked = columns.iter().map(|(index, kind)| (&cells[*index], *kind));
                    let masked =
                        masked.filter(|(cell, _)| line[Range::clone(cell)].contains(|letter| !"-:".contains(letter)));
                    found.extend(masked.map(|(cell, kind)| (start + cell.start..start + cell.end, kind)));
                }
                None => table = self.header_in(line).or(table.filter(|(delimiter, ..)| line.contains(*delimiter))),
            }
            start += line.len();
        }
        found
    }

    /// With its delimiter and its number of cells. Every cell of a header is a plain name, which a line of code is not.
    fn header_in(&self, line: &str) -> Option<(char, usize, Columns)> {
        let is_plain = |letter: char| letter.is_alphanumeric() || " _-./#\u{feff}".contains(letter);
        let mut delimiters =
            DELIMITERS.into_iter().filter(|it| line.len() < LONGEST_HEADER_BYTES && line.contains(*it));
        delimiters.find_map(|delimiter| {
            let names: Vec<_> = cells(line, delimiter).into_iter().map(|cell| &line[cell]).collect();
            let columns = names
                .iter()
                .enumerate()
                .filter_map(|(index, name)| Some((index, self.kind_of_field(&name.replace([' ', '\u{feff}'], ""))?)));
            let columns: Columns = columns.collect();
            let is_header = names.iter().filter(|name| !name.is_empty()).count() > 1
                && names.iter().all(|name| name.chars().all(is_plain));
            (is_header && !columns.is_empty()).then_some((delimiter, names.len(), columns))
        })
    }

    /// A column may be named by an expression, such as `upper(c.address)`. A count gives no value away.
    fn kind_of_column(&self, name: &str) -> Option<&'static str> {
        if name.to_lowercase().starts_with("count(") {
            return None;
        }
        let is_expression = name.contains(['(', '.', '|', '"', '`']);
        let words = name.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|_| is_expression);
        [name.replace(' ', "").as_str()].into_iter().chain(words).find_map(|word| self.kind_of_field(word))
    }
}

pub(super) fn is_rows(value: &Value) -> bool {
    value.as_array().is_some_and(|rows| !rows.is_empty() && rows.iter().all(Value::is_array))
}

/// Lines with their line breaks. One that ends within a quoted cell goes on to the cell's end.
fn records(text: &str) -> impl Iterator<Item = &str> {
    const MOST_LINES: usize = 20;
    let mut rest = text;
    std::iter::from_fn(move || {
        let first = rest.split_inclusive('\n').next()?.len();
        let (mut length, mut quotes) = (0, 0);
        let closed = rest.split_inclusive('\n').take(MOST_LINES).find_map(|line| {
            (length, quotes) = (length + line.len(), quotes + line.matches('"').count());
            quotes.is_multiple_of(2).then_some(length)
        });
        // A quotation mark within a cell, as in 27", opens nothing.
        let opens_cell = |at: usize| at == 0 || rest[..at].ends_with(DELIMITERS);
        let is_quoted = rest[..first].rfind('"').is_some_and(opens_cell);
        let record;
        (record, rest) = rest.split_at(closed.filter(|_| is_quoted).unwrap_or(first));
        Some(record)
    })
}

/// Where each cell's value is, without its padding and quotes. A line number before the first cell is no part of it.
fn cells(line: &str, delimiter: char) -> Vec<Range<usize>> {
    let numbered =
        line.split_once('\t').filter(|(number, _)| delimiter != '\t' && number.trim().parse::<u64>().is_ok());
    let first = numbered.map_or(0, |(number, _)| number.len() + 1);
    let (mut cells, mut start, mut is_quoted) = (Vec::new(), first, false);
    for (at, letter) in line.char_indices().skip_while(|(at, _)| *at < first) {
        if letter == '"' && (is_quoted || line[start..at].trim_start().chars().next().is_none_or(|it| it == '"')) {
            is_quoted = !is_quoted;
        } else if letter == delimiter && !is_quoted {
            cells.push(start..at);
            start = at + 1;
        }
    }
    cells.push(start..line.len());
    let is_padding = |letter: char| letter.is_whitespace() || letter == '"';
    let trimmed = |cell: Range<usize>| {
        let start = cell.end - line[cell.clone()].trim_start_matches(is_padding).len();
        start..start + line[cell].trim_matches(is_padding).len()
    };
    cells.into_iter().map(trimmed).collect()
}

#[test]
fn a_masked_column_is_hidden_in_each_kind_of_table() {
    use serde_json::json;

    use crate::{MaskingParams, Masks};
    let params = MaskingParams { fields: vec!["home_address".to_owned()], ..MaskingParams::default() };
    let masking = Masking::new(&params, Vec::new()).unwrap();
    let row = json!(["Ann", "4 Elm Row", "hunter2"]);
    let tables = [
        json!({"columns": ["name", "home_address", "password"], "rows": [row]}),
        json!({"data": [row], "fields": [{"name": "n"}, {"name": "upper(c.home_address)"}, {"name": "PASSWORD"}]}),
        json!({"columns": ["n", "a", "p"], "origins": [null, "home_address", "password"], "rows": [row]}),
        json!({"values": [["Name", "Home Address", "Password"], row, ["Bob"]]}),
        json!({"columns": ["name", "home_address", "password"], "rows": [row]}).to_string().into(),
        json!("\u{feff}password,name,home_address\r\nhunter2,Ann,\"Flat 1,\r\n4 Elm Row\"\r\n"),
        json!("1\tpassword;name;Home Address\n2\tx;a 27\" screen;y\n3\thunter2;Ann;4 Elm Row\n"),
        json!("1\tname\thome_address\tpassword\n2\tAnn\t4 Elm Row\thunter2"),
        json!("Found:\n| name | home_address | password |\n|---|:--|---|\n| Ann | 4 Elm Row | hunter2 |\n"),
        json!(" name | home_address | password\n------+-----+---\n Ann | 4 Elm Row | hunter2\n(1 row)"),
    ];
    for table in tables {
        let masks = Masks::of(&masking);
        let hidden = masks.hide(table.clone());
        let text = hidden.to_string();
        assert!(text.contains("Ann") && !text.contains("Elm") && !text.contains("hunter2"), "{text}");
        assert_eq!(masks.reveal(super::Reader::Model, hidden), table);
    }
    let others = [
        json!({"columns": ["count(password)"], "rows": [[120]]}),
        json!("def login(user, password, host):\n    return connect(user, secret, host)\n"),
        json!("Reset your password, then log in.\nIf it fails, call us."),
    ];
    others.iter().for_each(|other| assert_eq!(&Masks::of(&masking).hide(other.clone()), other));
}
