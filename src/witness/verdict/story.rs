//! One run, as its steps and scenes.

use std::sync::Arc;

use base::Span;
use value::{State, Value};

use crate::witness::plan::{MarkKind, Plan, Step, Transition};
use crate::witness::record::{RunGraph, RunLasso};

#[derive(Clone, Default)]
pub struct Story {
    /// The start, then one after each step.
    pub moments: Vec<Moment>,
    pub scenes: Vec<Scene>,
    /// Where it ends in a loop: the steps before that. The last moment then has that state again, or one with its view.
    /// If no step follows, the behaviour stutters there for ever.
    pub loop_start: Option<usize>,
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
        Self::along(plan, graph, &graph.path_to(node))
    }

    pub(super) fn around(plan: &Plan, graph: &RunGraph, RunLasso { prefix, cycle }: &RunLasso) -> Self {
        let takes_step =
            |node: &&usize| matches!(plan.points[graph.visit(**node).point].transition, Transition::Step { .. });
        Self {
            loop_start: Some(prefix.iter().filter(takes_step).count()),
            ..Self::along(plan, graph, &[&prefix[..], cycle].concat())
        }
    }

    pub fn states(&self) -> Vec<State> {
        self.moments.iter().map(|moment| moment.state.clone()).collect()
    }

    /// The numbers of the loop's steps, which are none if it stutters.
    pub fn loop_steps(&self) -> Option<std::ops::Range<usize>> {
        self.loop_start.map(|start| start + 1..self.moments.len())
    }

    fn along(plan: &Plan, graph: &RunGraph, nodes: &[usize]) -> Self {
        let (mut story, mut taken) = (Self::default(), None);
        for &node in nodes {
            let (visit, point) = (graph.visit(node), &plan.points[graph.visit(node).point]);
            if story.moments.is_empty() || taken.is_some() {
                let broken = graph.node(node).facts.broken.clone();
                story.moments.push(Moment { state: visit.state.clone(), taken: taken.take(), broken });
            }
            let start = story.moments.len() - 1;
            story.scenes.extend(point.marks.iter().filter_map(|mark| match &mark.kind {
                MarkKind::Scene(title) => Some(Scene { title: title.clone(), start }),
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
