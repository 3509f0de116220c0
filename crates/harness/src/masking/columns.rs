//! Finds the cells of a table that stand under the name of a masked field.

use std::ops::Range;

use serde_json::{Map, Value};

use super::hide::{MaskScope, Masker};
use super::{Masking, Masks};

const DELIMITERS: [char; 4] = [',', '\t', '|', ';'];
const LONGEST_HEADER_BYTES: usize = 16 << 10;

/// The position of each masked column, with what its cells are masked as.
pub(super) type Columns = Vec<(usize, &'static str)>;

struct Header {
    delimiter: char,
    /// The number of cells.
    width: usize,
    columns: Columns,
}

impl Masks {
    /// Masks from now on the values that a table's masked columns have in these lines, which count from 1 and ascend.
    pub(crate) fn learn_rows(&self, text: &str, lines: &[usize]) {
        let masking = self.vault().masking.clone();
        let breaks: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line_of = |offset: usize| breaks.partition_point(|at| *at < offset) + 1;
        for (cell, kind) in masking.cells_in(text) {
            let next_shown = lines.get(lines.partition_point(|line| *line < line_of(cell.start)));
            if next_shown.is_some_and(|line| *line <= line_of(cell.end)) {
                Masker { vault: &mut self.vault(), scope: MaskScope::All }.mask_value(&text[cell], kind);
            }
        }
    }

    pub(crate) fn has_column(&self, name: &str) -> bool {
        self.vault().masking.kind_of_column(name).is_some()
    }
}

impl Masking {
    /// The masked columns that any list in the object names, as `columns` does beside `rows`.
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

    /// The masked cells in the lines that follow a header, in CSV, TSV and tables drawn with `|`. After a blank line, a
    /// row must have as many cells as the header.
    pub(super) fn cells_in(&self, text: &str) -> Vec<(Range<usize>, &'static str)> {
        let (mut found, mut table, mut end, mut is_unbroken) = (Vec::new(), None::<Header>, 0, true);
        for line in records(text) {
            let start = end;
            end += line.len();
            is_unbroken &= !line.trim().is_empty();
            if line.trim().is_empty() || line.contains("--") && !line.contains(char::is_alphanumeric) {
                continue;
            }
            let row = table.as_ref().map(|header| cells(line, header.delimiter)).unwrap_or_default();
            let fits = table.as_ref().is_some_and(|header| header.width == row.len());
            if !fits && let Some(header) = self.header_in(line) {
                (table, is_unbroken) = (Some(header), true);
                continue;
            }
            table = table.filter(|_| row.len() > 1);
            let Some(header) = table.as_ref().filter(|_| fits || is_unbroken) else { continue };
            // Nothing tells where a row has a cell too many or too few, so each cell that could be the column's is masked.
            let (missing, extra) = (header.width.saturating_sub(row.len()), row.len().saturating_sub(header.width));
            for &(index, kind) in &header.columns {
                let candidates = row.iter().take(index + extra + 1).skip(index.saturating_sub(missing));
                let filled =
                    candidates.filter(|cell| line[Range::clone(cell)].contains(|letter| !"-:".contains(letter)));
                found.extend(filled.map(|cell| (start + cell.start..start + cell.end, kind)));
            }
        }
        found
    }

    /// A line of code is no header: one of its cells assigns something, or leaves a bracket open.
    fn header_in(&self, line: &str) -> Option<Header> {
        let is_name = |name: &&str| {
            let is_balanced = name.matches(['(', '（', '[']).count() == name.matches([')', '）', ']']).count();
            is_balanced && !name.contains(['{', '}']) && !without_note(name).contains('=')
        };
        let mut delimiters =
            DELIMITERS.into_iter().filter(|it| line.len() < LONGEST_HEADER_BYTES && line.contains(*it));
        delimiters.find_map(|delimiter| {
            let names: Vec<_> = cells(line, delimiter).into_iter().map(|cell| &line[cell]).collect();
            let kind_of = |name: &str| {
                let name = name.replace([' ', '"', '\u{feff}'], "");
                self.kind_of_field(&name).or_else(|| self.kind_of_field(without_note(&name)))
            };
            let columns: Columns =
                names.iter().enumerate().filter_map(|(index, name)| Some((index, kind_of(name)?))).collect();
            let is_header = names.iter().filter(|name| !name.is_empty()).count() > 1 && names.iter().all(is_name);
            (is_header && !columns.is_empty()).then_some(Header { delimiter, width: names.len(), columns })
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

/// A column's name without a unit or a mark after it, as in `price ($)` or `password*`.
fn without_note(name: &str) -> &str {
    name.split(['(', '（', '[']).next().unwrap_or(name).trim_matches(['*', '`'])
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

    use crate::MaskingParams;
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
        json!("name,password,price ($),paid?,Home Address (full)\nAnn,hunter2,3,yes,4 Elm Row\n"),
        json!("姓名,home_address,password*,金额（元）\nAnn,4 Elm Row,hunter2,3\n"),
        json!("name,note,home_address,password\nAnn,late, again,4 Elm Row,hunter2\n"),
        json!("name,note,home_address,password\nAnn,,Flat 1, 4 Elm Row,hunter2\n"),
        json!("name,note,home_address,password\nAnn,4 Elm Row,hunter2\n"),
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
        json!("name,password\n\nThat is all, for now, I think."),
    ];
    others.iter().for_each(|other| assert_eq!(&Masks::of(&masking).hide(other.clone()), other));
}
