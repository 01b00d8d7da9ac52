//! What a script says of itself, which needs no spec.

use base::Span;

use super::locate::Pin;
use crate::witness::script::{self, Declaration, Evidence, Kind, Script};

#[derive(Clone, Debug, Default)]
pub struct Description {
    pub title: Option<String>,
    pub about: Option<String>,
    pub tags: Vec<String>,
    pub tier: Option<u32>,
    pub gaps: Vec<String>,
    pub evidence: Vec<(Span, Evidence)>,
    pub pins: Vec<Pin>,
}

impl Description {
    pub fn of(script: &Script) -> Self {
        let variants = script.statements.iter().filter(|statement| matches!(statement.kind, Kind::Variant(_)));
        let mut description = Self::default();
        for (span, declaration) in
            script.declarations().chain(variants.flat_map(|variant| script::declarations(&variant.body)))
        {
            match declaration {
                Declaration::Title(title) => description.title = Some(title.clone()),
                Declaration::About(about) => description.about = Some(about.clone()),
                Declaration::Tags(tags) => description.tags.extend(tags.iter().cloned()),
                Declaration::Tier(tier) => description.tier = Some(*tier),
                Declaration::Gap(gap) => description.gaps.push(gap.clone()),
                Declaration::Evidence(evidence) => description.evidence.push((span.clone(), evidence.clone())),
                other => description.pins.extend(super::locate::pin(span, other)),
            }
        }
        description
    }
}
