//! The one-way flow of docs/architecture.md inside the root package. Between crates, the compiler holds it.

use crate::support::in_repository;

/// A module imports only from the groups before its own.
const LAYERS: &str = "script record; plan; engine verdict; stepper; seek; check; emit export report; \
                      play; files cache child; checkpoints fetch tlc outputs; \
                      author artifact mutate suite compile grade playground; trace models; import hunt; validate drive cover; lsp; cli";

fn layer(module: &str) -> usize {
    let position = LAYERS.split(';').position(|group| group.split(' ').any(|name| name == module));
    position.unwrap_or_else(|| panic!("`{module}` is in no layer"))
}

#[test]
fn imports_flow_one_way() {
    let source = in_repository("src");
    let import = regex::Regex::new(r"\bcrate::(?:witness|output|host|tools)::([a-z_]+)(?:::|;)").unwrap();
    let (mut seen, mut backward) = (0, Vec::new());
    for file in walkdir::WalkDir::new(&source).min_depth(2).into_iter().map(Result::unwrap) {
        let path = file.path().strip_prefix(&source).unwrap().to_str().unwrap();
        let parts: Vec<&str> = path.split(['/', '\\', '.']).collect();
        let own = parts[usize::from(!["cli", "play"].contains(&parts[0]))];
        if file.file_type().is_dir() || path.contains("tests") || own == "mod" {
            continue;
        }
        for found in import.captures_iter(&std::fs::read_to_string(file.path()).unwrap()) {
            seen += 1;
            let is_sibling = parts[0] == "host" && layer(&found[1]) == layer(own);
            if found[1] != *own && !is_sibling && layer(&found[1]) >= layer(own) {
                backward.push(format!("{path} imports {}", &found[1]));
            }
        }
    }
    assert!(seen > 0 && backward.is_empty(), "{backward:#?}");
}
