//! The operators of the CommunityModules that TLC overrides in Java.
//!
//! Where an override and its TLA+ body differ, as in the order of a fold, these follow the override, which is what users
//! normally run. The rest of each module is evaluated from its source.

mod clocks;
mod files;
mod folds;
mod graphs;
mod json;
mod numbers;
mod originals;
mod sequences;
mod sets;
#[cfg(test)]
#[allow(clippy::disallowed_methods)]
mod tests;

use base::{Error, Result};
pub use originals::{is_original, override_digest};
use value::Value;

use super::{Call, Native};

/// The native version of a definition, if it has one.
pub fn find(module: &str, name: &str) -> Option<Native> {
    Some(match (module, name) {
        ("BagsExt", "FoldBag") => folds::bag,
        ("Bitwise", "And") => |call| Ok(Value::int(call.int(0)? & call.int(1)?)),
        ("Bitwise", "Or") => |call| Ok(Value::int(call.int(0)? | call.int(1)?)),
        ("Bitwise", "Xor") => |call| Ok(Value::int(call.int(0)? ^ call.int(1)?)),
        ("Bitwise", "Not") => numbers::not,
        ("Bitwise", "shiftR") => numbers::shift_right,
        ("Combinatorics", "choose") => numbers::choose,
        ("CSV", "CSVRead") => files::csv_read,
        ("CSV", "CSVRecords") => files::csv_records,
        ("DyadicRationals", "Reduce") => numbers::reduce,
        ("FiniteSetsExt", "FoldSet") => folds::set,
        ("FiniteSetsExt", "kSubset") => sets::subsets_of_size,
        ("FiniteSetsExt", "Quantify") => sets::quantify,
        ("Functions", "AntiFunction") => sets::inverse,
        ("Functions", "FoldFunction") | ("SequencesExt", "FoldSeq") => folds::function,
        ("Functions", "FoldFunctionOnSet") => folds::function_on_set,
        ("Functions", "IsInjective") => sets::is_injective,
        ("Graphs", "AreConnectedIn") => graphs::are_connected::<true>,
        ("Graphs", "IsStronglyConnected") => graphs::is_strongly_connected,
        ("Graphs", "SimplePath") => graphs::simple_paths::<true>,
        ("UndirectedGraphs", "AreConnectedIn") => graphs::are_connected::<false>,
        ("UndirectedGraphs", "ConnectedComponents") => graphs::components,
        ("UndirectedGraphs", "SimplePath") => graphs::simple_paths::<false>,
        ("IOUtils", "atoi") => numbers::from_text,
        ("IOUtils", "IOEnv") => |_| Ok(Value::tuple([])),
        ("Json", "JsonDeserialize") => json::read,
        ("Json", "ndJsonDeserialize") => json::read_lines,
        ("Json", "ToJson") => json::text,
        ("Json", "ToJsonArray") => json::array_text,
        ("Json", "ToJsonObject") => json::object_text,
        ("SequencesExt", "AllSubSeqs") => sequences::subsequences,
        ("SequencesExt", "Contains") => sequences::contains,
        ("SequencesExt", "FoldLeft") => folds::left::<false>,
        ("SequencesExt", "FoldLeftDomain") => folds::left::<true>,
        ("SequencesExt", "FoldRight") => folds::right::<false>,
        ("SequencesExt", "FoldRightDomain") => folds::right::<true>,
        ("SequencesExt", "IsPrefix") => sequences::is_prefix,
        ("SequencesExt", "LongestCommonPrefix") => sequences::longest_common_prefix,
        ("SequencesExt", "RemoveFirst") => sequences::remove_first,
        ("SequencesExt", "RemoveFirstMatch") => sequences::remove_first_match,
        ("SequencesExt", "ReplaceAllSubSeqs") => |call| sequences::replace(call, usize::MAX),
        ("SequencesExt", "ReplaceFirstSubSeq") => |call| sequences::replace(call, 1),
        ("SequencesExt", "SelectInSeq") => sequences::select::<false>,
        ("SequencesExt", "SelectInSubSeq") => sequences::select_between::<false>,
        ("SequencesExt", "SelectLastInSeq") => sequences::select::<true>,
        ("SequencesExt", "SelectLastInSubSeq") => sequences::select_between::<true>,
        ("SequencesExt", "SetToSeq") => sets::to_sequence,
        ("SequencesExt", "SetToSeqs") => sets::to_sequences,
        ("SequencesExt", "Suffixes") => sequences::suffixes,
        ("VectorClocks", "CausalOrder") => clocks::causal_order,
        ("IOUtils", "IOExec" | "IOEnvExec" | "IOExecTemplate" | "IOEnvExecTemplate") => {
            |call| refuse(call, "runs a command, which a spec may not do here")
        }
        ("IOUtils", "IOSerialize" | "Serialize")
        | ("Json", "JsonSerialize" | "ndJsonSerialize")
        | ("CSV", "CSVWrite" | "CSVWriteRecord") => |call| refuse(call, "writes a file, which a spec may not do here"),
        // Their TLA+ bodies are placeholders, which would give wrong values.
        ("IOUtils", "IODeserialize" | "Deserialize")
        | ("GraphViz", "DotDiGraph")
        | ("Statistics", "ChiSquare")
        | ("SVG", "SVGElemToString" | "NodeOfRingNetwork" | "NodesOfDirectedMultiGraph" | "PointOnLine") => {
            |call| refuse(call, "is not supported by the embedded engine")
        }
        _ => return None,
    })
}

fn refuse(call: &Call, why: &str) -> Result<Value> {
    let name = call.name();
    Err(Error::unsupported(format!("`{name}` {why}"))
        .help(format!("replace it with `override {name} <- [Module]Other`")))
}
