//! The one-way flow of docs/architecture.md.

use crate::support::in_repository;

/// A module imports only from the groups before its own.
const LAYERS: &str = "base; value fetch; script tla record; plan; emit engine verdict; tlc seek export report; check; \
                      author import artifact mutate suite; lsp; cli";

fn layer(module: &str) -> usize {
    let position = LAYERS.split(';').position(|group| group.split(' ').any(|name| name == module));
    position.unwrap_or_else(|| panic!("`{module}` is in no layer"))
}

#[test]
fn imports_flow_one_way() {
    let (source, import) = (in_repository("src"), regex::Regex::new(r"\bcrate::([a-z]+)").unwrap());
    let (mut seen, mut backward) = (0, Vec::new());
    for file in walkdir::WalkDir::new(&source).min_depth(2).into_iter().map(Result::unwrap) {
        let path = file.path().strip_prefix(&source).unwrap().to_str().unwrap();
        if file.file_type().is_dir() || path.contains("tests") {
            continue;
        }
        let own = path.split(['/', '\\']).next().unwrap();
        for found in import.captures_iter(&std::fs::read_to_string(file.path()).unwrap()) {
            seen += 1;
            if found[1] != *own && layer(&found[1]) >= layer(own) {
                backward.push(format!("{path} imports {}", &found[1]));
            }
        }
    }
    assert!(seen > 0 && backward.is_empty(), "{backward:#?}");
}
