//! Which statements may stand where.

use base::{Error, Result};

use super::syntax::{Assertion, Declaration, Kind, Statement};

#[derive(Clone, Copy, PartialEq)]
enum Inside {
    Script,
    Variant,
    Branch,
    MacroOrLoop,
}

pub fn check(statements: &[Statement]) -> Result<()> {
    check_block(statements, Inside::Script)
}

fn check_block(statements: &[Statement], inside: Inside) -> Result<()> {
    let mut explore: Option<&Statement> = None;
    let mut forever: Option<&Statement> = None;
    let mut branch: Option<&Statement> = None;
    for statement in statements {
        let refuse = |message: &str, help: &str| Error::input(message).at(&statement.span).help(help);
        if let Some((message, help)) = misplaced(&statement.kind, inside) {
            return Err(refuse(message, help));
        }
        let declares = matches!(statement.kind, Kind::Declaration(_) | Kind::Variant(_) | Kind::Macro { .. });
        if let Some(branch) = branch.filter(|_| !declares && !matches!(statement.kind, Kind::Branch(_))) {
            let error = refuse("branches come last", "move this line into each branch, or above the first");
            return Err(error.label(&branch.span, "after this branch"));
        }
        if let Some(explore) = explore.filter(|_| !declares && !may_follow_explore(&statement.kind)) {
            let error = refuse("only `require` and `then` may follow an `explore`", "move this line above it");
            return Err(error.label(&explore.span, "the search ends the script"));
        }
        if let Some(forever) = forever.filter(|_| !declares && !matches!(statement.kind, Kind::Then(_))) {
            let error = refuse("only `then` may follow a `forever`", "move this line above the loop, or into it");
            return Err(error.label(&forever.span, "the loop ends the script"));
        }
        let body = match statement.kind {
            Kind::Forever => {
                forever = Some(statement);
                Inside::MacroOrLoop
            }
            Kind::Variant(_) => Inside::Variant,
            Kind::Branch(_) => {
                branch = Some(statement);
                Inside::Branch
            }
            Kind::Explore(_) => {
                explore = Some(statement);
                continue;
            }
            _ => Inside::MacroOrLoop,
        };
        check_block(&statement.body, body)?;
    }
    Ok(())
}

fn may_follow_explore(kind: &Kind) -> bool {
    use Assertion::{Fires, NeverFires, Reaches, States};
    matches!(
        kind,
        Kind::Then(_) | Kind::Assertion { assertion: States { .. } | Fires(_) | NeverFires(_) | Reaches(_), .. }
    )
}

fn misplaced(kind: &Kind, inside: Inside) -> Option<(&'static str, &'static str)> {
    use Declaration::{About, Tags, Tier, Title};
    const MOVE_OUT: &str = "move it out of the block, or add the `end` that is missing above";
    match (kind, inside) {
        (_, Inside::Script) => None,
        (Kind::Declaration(Title(_) | About(_) | Tags(_) | Tier(_)), _) => {
            Some(("this describes the whole witness, so it stands outside every block", MOVE_OUT))
        }
        (Kind::Declaration(_), Inside::Variant) => None,
        (_, Inside::Variant) => Some(("a variant holds only declarations: all variants take the same steps", MOVE_OUT)),
        (Kind::Declaration(_) | Kind::Variant(_) | Kind::Macro { .. }, _) => {
            Some(("a declaration cannot stand inside a block of steps", MOVE_OUT))
        }
        (Kind::Branch(_), _) => Some(("a branch cannot stand inside another block", MOVE_OUT)),
        (Kind::Then(_), Inside::MacroOrLoop) => {
            Some(("`then` cannot stand inside a macro or loop", "put it after the call or the loop's `end`"))
        }
        (Kind::Exercise(_), Inside::MacroOrLoop) => Some(("an exercise cannot stand inside a macro or loop", MOVE_OUT)),
        (Kind::Explore(_), Inside::MacroOrLoop) => Some(("`explore` comes last in a script or branch", MOVE_OUT)),
        (Kind::Forever, Inside::MacroOrLoop) => Some(("`forever` comes last in a script or branch", MOVE_OUT)),
        _ => None,
    }
}
