//! A user's text, so that it stays text in each format.

/// What the output of [`latex`] needs to have been defined.
pub const LATEX_MACROS: &str = include_str!("../../../templates/report/characters.tex");

/// For HTML and XML, in text and in quoted attributes.
pub fn markup(text: &str) -> String {
    let is_forbidden = |it: char| it.is_control() && it != '\n' || matches!(it, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(is_forbidden, " ").replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}

/// On one line, in any font encoding.
pub fn latex(text: &str) -> String {
    const MATHEMATICS: &str = "→rightarrow ←leftarrow ⇒Rightarrow ↦mapsto ∈in ∉notin ∧wedge ∨vee ¬neg ≤leq ≥geq ≠neq \
        ≡equiv ∀forall ∃exists ∪cup ∩cap ⊆subseteq ∅emptyset ⟨langle ⟩rangle ∞infty αalpha βbeta γgamma δdelta εepsilon \
        θtheta λlambda μmu πpi ρrho σsigma τtau φphi ψpsi ωomega ΔDelta ΣSigma ΩOmega";
    let escaped = |character: char| match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!(r"\{character}"),
        '\\' => r"\textbackslash{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '"' => r"{\ttfamily\char34}".to_owned(),
        '<' => r"\textless{}".to_owned(),
        '>' => r"\textgreater{}".to_owned(),
        '|' => r"\textbar{}".to_owned(),
        // These would join in ligatures, or be read as the options of a `\\` before them.
        '-' | '`' | '\'' | ',' | '[' | ']' | '*' => format!("{{{character}}}"),
        _ if character.is_ascii() => character.to_string(),
        _ => match MATHEMATICS.split(' ').find_map(|entry| entry.strip_prefix(character)) {
            Some(name) => format!(r"\ensuremath{{\{name}}}"),
            None => format!(r"\witnesschar{{{character}}}{{{:04X}}}", character as u32),
        },
    };
    one_line(text).chars().map(escaped).collect()
}

/// As [`latex`], but a line may also end inside a long word, where its parts meet or else after some letters.
pub fn breakable_latex(text: &str) -> String {
    const LONGEST_PIECE: usize = 14;
    let word = |word: &str| {
        if word.len() <= LONGEST_PIECE {
            return latex(word);
        }
        let (mut pieces, mut before) = (vec![String::new()], ' ');
        for character in word.chars() {
            let is_joint = before.is_lowercase() && character.is_uppercase() || "(_/.,!".contains(before);
            if is_joint || pieces.last().is_some_and(|piece| piece.len() >= LONGEST_PIECE) {
                pieces.push(String::new());
            }
            pieces.last_mut().into_iter().for_each(|piece| piece.push(character));
            before = character;
        }
        pieces.iter().map(|piece| latex(piece)).collect::<Vec<_>>().join(r"\penalty500{}")
    };
    one_line(text).split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// On one line, for a paragraph, a heading or a table's cell.
pub fn markdown(text: &str) -> String {
    let characters: Vec<char> = one_line(text).chars().collect();
    let is_in_word = |at: usize| characters.get(at).is_some_and(|it| it.is_alphanumeric());
    let digits = characters.iter().take_while(|it| it.is_ascii_digit()).count();
    let escaped = characters.iter().enumerate().flat_map(|(at, &character)| {
        let is_special = match character {
            '_' => !(is_in_word(at.wrapping_sub(1)) && is_in_word(at + 1)),
            '-' | '+' | '=' => at == 0,
            '.' | ')' => at > 0 && at == digits,
            _ => r"\`*[]<>&|~$#".contains(character),
        };
        is_special.then_some('\\').into_iter().chain([character])
    });
    escaped.collect()
}

/// A Markdown code span. Not for a table's cell.
pub fn code_span(text: &str) -> String {
    let (fence, gap) = (backticks(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", one_line(text))
}

/// One of our own messages, in which backticks enclose code.
pub fn with_code(message: &str, text: fn(&str) -> String, code: fn(&str) -> String) -> String {
    let part = |(position, part): (usize, &str)| {
        let blank = |is_there: bool| if is_there { " " } else { "" };
        let [before, after] = [part.starts_with(' '), part.ends_with(' ')].map(blank);
        format!("{before}{}{after}", if position % 2 == 1 { code(part.trim()) } else { text(part.trim()) })
    };
    message.split('`').enumerate().map(part).collect()
}

/// A fenced Markdown block.
pub fn code_block(language: &str, text: &str) -> String {
    let fence = backticks(text, 3);
    format!("{fence}{language}\n{}\n{fence}", super::table::printable(text.trim_end()))
}

/// On one line, for the text of a participant, a message or a note.
pub fn mermaid(text: &str) -> String {
    let is_plain = |it: char| !it.is_ascii() || it.is_ascii_alphanumeric() || " ()[],.'_-+=/?!".contains(it);
    one_line(text).chars().map(|it| if is_plain(it) { it.to_string() } else { format!("#{};", it as u32) }).collect()
}

pub fn one_line(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// More in a row than the text has.
fn backticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|it| it != '`').map(|run| run.len() + 1).fold(least, usize::max))
}
