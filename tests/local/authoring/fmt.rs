use super::{Desk, SCRIPT, assert_says};
use crate::support::{exits_with, tlawitness};

#[test]
fn our_own_scripts_are_formatted() {
    exits_with(0, tlawitness().args(["fmt", "--check", "witnesses", "examples"]));
}

#[test]
fn formats_a_folder_and_keeps_the_form_of_each_file() {
    let messy = "\u{feff}spec  Missing\r\nrepeat 2\r\nAdd( 1 )\r\nend";
    let desk = Desk::new(messy, "");
    desk.write("b.part", "Add(1,2)\n\n\n");
    assert_says(&desk.exits(1, "fmt --check ."), &["-Add( 1 )", "+  Add(1)", "b.part"]);
    assert_eq!(desk.read(SCRIPT), messy);
    desk.exits(0, "fmt .");
    assert_eq!(desk.read(SCRIPT), "\u{feff}spec Missing\r\nrepeat 2\r\n  Add(1)\r\nend\r\n");
    assert_eq!(desk.read("b.part"), "Add(1, 2)\n");
    assert_eq!(desk.exits(0, "fmt --check"), "");
    assert_eq!(desk.piped(0, "fmt -", "Add( 1 )"), "Add(1)\n");
}

#[test]
fn leaves_a_script_that_it_cannot_read() {
    for text in ["repeat  2\nAdd(1)\n", "Add( 1\n", "Add( 1 )\nend\n", "spec  A B\n"] {
        let desk = Desk::new(text, "");
        assert_says(&desk.exits(2, "fmt a.witness"), &["a.witness:"]);
        assert_eq!(desk.read(SCRIPT), text);
    }
}
