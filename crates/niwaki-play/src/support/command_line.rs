//! Command lines as this system's shell writes them. On Windows a backslash is part of a path, and escapes nothing.

/// The words of a command line, unless one of its quotes is left open.
pub fn split_command(line: &str) -> Option<Vec<String>> {
    split_for(cfg!(windows), line)
}

/// A command line with these words, each of which stays text. It is `None` if one cannot be written.
pub fn join_command<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<String> {
    join_for(cfg!(windows), words)
}

fn split_for(is_windows: bool, line: &str) -> Option<Vec<String>> {
    if is_windows {
        Some(winsplit::split(line))
    } else {
        shlex::split(line)
    }
}

fn join_for<'a>(is_windows: bool, words: impl IntoIterator<Item = &'a str>) -> Option<String> {
    if !is_windows {
        return shlex::try_join(words).ok();
    }
    // Within double quotes, both of its shells still obey some signs.
    let quoted = |word: &str| {
        let is_plain = !word.is_empty()
            && word
                .chars()
                .all(|it| it.is_alphanumeric() || r"\/:._-=".contains(it));
        let backslashes = &word[word.trim_end_matches('\\').len()..];
        let is_safe = !word.contains(['"', '%', '$', '`', '\n', '\0']);
        is_safe.then(|| {
            if is_plain {
                word.to_owned()
            } else {
                format!("\"{word}{backslashes}\"")
            }
        })
    };
    Some(
        words
            .into_iter()
            .map(quoted)
            .collect::<Option<Vec<_>>>()?
            .join(" "),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_keeps_its_backslashes() {
        let words = [r"bin\game.exe", r"C:\My Games\", "won<1"];
        let line = join_for(true, words).unwrap();
        assert_eq!(line, r#"bin\game.exe "C:\My Games\\" "won<1""#);
        assert_eq!(split_for(true, &line).unwrap(), words);
        assert_eq!(join_for(true, ["%PATH%"]), None);
    }
}
