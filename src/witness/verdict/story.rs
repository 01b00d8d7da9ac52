//! One run, told step by step and scene by scene.

use std::sync::Arc;

use base::Span;
use value::{State, Value};

use crate::witness::plan::{MarkKind, Plan, Step, Transition};
use crate::witness::record::RunGraph;

#[derive(Clone, Default)]
pub struct Story {
    /// The start, then one after each step.
    pub moments: Vec<Moment>,
    pub scenes: Vec<Scene>,
}

#[derive(Clone)]
pub struct Moment {
    pub state: State,
    /// The step that led here.
    pub taken: Option<Taken>,
    /// Positions in the variant's checks.
    pub broken: Vec<usize>,
}

#[derive(Clone)]
pub struct Taken {
    pub action: String,
    /// As the script has it, or would have it.
    pub text: String,
    pub caption: Option<String>,
    /// Its line, outside every macro. For a step that a search found, the search's.
    pub span: Span,
    /// Absent for a step that a search found.
    pub step: Option<Arc<Step>>,
    /// Absent until they have been worked out, and where they cannot be.
    pub arguments: Option<Vec<Value>>,
    /// The values that its `with` took, unless `text` shows them.
    pub picked: Vec<(String, Value)>,
}

#[derive(Clone)]
pub struct Scene {
    pub title: String,
    /// The steps taken before it.
    pub start: usize,
}

impl Story {
    pub fn to(plan: &Plan, graph: &RunGraph, node: usize) -> Self {
        let (mut story, mut taken) = (Self::default(), None);
        for node in graph.path_to(node) {
            let (visit, point) = (graph.visit(node), &plan.points[graph.visit(node).point]);
            if story.moments.len() == visit.steps {
                let broken = graph.node(node).facts.broken.clone();
                story.moments.push(Moment { state: visit.state.clone(), taken: taken.take(), broken });
            }
            story.scenes.extend(point.marks.iter().filter_map(|mark| match &mark.kind {
                MarkKind::Scene(title) => Some(Scene { title: title.clone(), start: visit.steps }),
                _ => None,
            }));
            if let (Transition::Step { step, caption, .. }, Some(place)) = (&point.transition, &point.place) {
                let (action, text, span) = (step.action.clone(), step.text.clone(), place.outermost().clone());
                taken = Some(Taken {
                    action,
                    text,
                    caption: caption.clone(),
                    span,
                    step: Some(step.clone()),
                    arguments: None,
                    picked: Vec::new(),
                });
            }
        }
        story
    }
}
