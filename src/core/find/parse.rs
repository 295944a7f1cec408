//! Reads lists of values, as they are typed on a command line.

use super::{Cell, Variable};

/// `NAME=V,V,...`
pub fn parse_variable(text: &str) -> Result<Variable, String> {
    let (name, list) = text
        .split_once('=')
        .ok_or("expected NAME=V,V,..., such as n=1,2,3")?;
    let name = name.trim();
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if !is_name {
        return Err("a name has ASCII letters, digits and `_`, and starts with no digit".into());
    }
    let values = parse_goal(list)?.into_iter().collect::<Option<_>>();
    Ok(Variable {
        name: name.into(),
        values: values.ok_or("only a goal can be free; write '_' in quotes for that character")?,
    })
}

/// `V,V,...`, where `_` is a free place.
pub fn parse_goal(list: &str) -> Result<Vec<Option<Cell>>, String> {
    if list.trim().is_empty() {
        return Err("there are no values".into());
    }
    let (mut cells, mut rest) = (Vec::new(), Some(list));
    while let Some(text) = rest {
        let (cell, after) =
            first_cell(text).map_err(|cause| format!("value {}: {cause}", cells.len() + 1))?;
        cells.push(cell);
        rest = after;
    }
    let first = |is_int| {
        let mut places = (1..).zip(&cells);
        places.find_map(|(place, cell)| {
            Some((
                place,
                cell.as_ref()
                    .filter(|cell| cell.as_int().is_some() == is_int)?,
            ))
        })
    };
    if let Some(((here, number), (there, text))) = first(true).zip(first(false)) {
        return Err(format!(
            "value {here} is the number {number}, but value {there} is the text {text}; \
            digits in quotes are text"
        ));
    }
    Ok(cells)
}

/// With what follows its comma, if it has one.
fn first_cell(text: &str) -> Result<(Option<Cell>, Option<&str>), String> {
    let trimmed = text.trim_start();
    if let Some(quote @ ('\'' | '"')) = trimmed.chars().next() {
        let (content, after) = quoted(&trimmed[1..], quote)?;
        let rest = after.trim_start().strip_prefix(',');
        if rest.is_none() && !after.trim().is_empty() {
            return Err("expected a comma after the closing quote".into());
        }
        return Ok((Some(Cell::Text(content)), rest));
    }
    let (word, rest) = text
        .split_once(',')
        .map_or((text, None), |(word, rest)| (word, Some(rest)));
    Ok((bare(word)?, rest))
}

fn bare(word: &str) -> Result<Option<Cell>, String> {
    // A space alone is meant, as the shell has taken its quotes.
    let word = if word.trim().is_empty() {
        word
    } else {
        word.trim()
    };
    let digits = word.strip_prefix(['-', '+']).unwrap_or(word);
    let (digits, radix) = digits
        .strip_prefix("0x")
        .map_or((digits, 10), |digits| (digits, 16));
    if !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)) {
        let sign = if word.starts_with('-') { "-" } else { "" };
        let value = i32::from_str_radix(&format!("{sign}{digits}"), radix);
        let range = |_| {
            format!(
                "{word} is out of range: values lie between {} and {}",
                i32::MIN,
                i32::MAX
            )
        };
        return Ok(Some(Cell::Int(value.map_err(range)?)));
    }
    if word.contains('.') && word.parse::<f64>().is_ok() {
        return Err(format!(
            "{word} is not an integer; in quotes it would be text"
        ));
    }
    Ok(match word {
        "_" => None,
        "True" | "true" => Some(Cell::Int(1)),
        "False" | "false" => Some(Cell::Int(0)),
        _ => Some(Cell::Text(word.into())),
    })
}

/// The content up to the closing quote, and what follows that.
fn quoted(text: &str, quote: char) -> Result<(String, &str), String> {
    let (mut content, mut letters) = (String::new(), text.chars());
    while let Some(letter) = letters.next() {
        content.push(match letter {
            _ if letter == quote => return Ok((content, letters.as_str())),
            '\\' => match letters.next() {
                Some('n') => '\n',
                Some('t') => '\t',
                Some('r') => '\r',
                Some(escaped @ ('\\' | '\'' | '"')) => escaped,
                _ => return Err(r#"the escapes are \n \t \r \\ \' and \""#.into()),
            },
            _ => letter,
        });
    }
    Err(format!("the quote {quote} is not closed"))
}
