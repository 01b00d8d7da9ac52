//! Paths in graphs. The TLA+ bodies of these range over all sequences, so they cannot be evaluated.

use base::Result;
use value::Value;

use crate::Call;

struct Graph {
    nodes: Vec<Value>,
    /// By position among the nodes.
    neighbours: Vec<Vec<usize>>,
}

/// `AreConnectedIn(from, to, graph)`
pub fn are_connected<const DIRECTED: bool>(call: &Call) -> Result<Value> {
    let graph = Graph::read(call, 2, DIRECTED)?;
    let (from, to) = (graph.nodes.binary_search(&call.value(0)?), graph.nodes.binary_search(&call.value(1)?));
    Ok(Value::bool(from.and_then(|from| Ok(graph.reached(from).contains(&to?))).unwrap_or(false)))
}

/// `IsStronglyConnected(graph)`
pub fn is_strongly_connected(call: &Call) -> Result<Value> {
    let graph = Graph::read(call, 0, true)?;
    Ok(Value::bool((0..graph.nodes.len()).all(|from| graph.reached(from).len() == graph.nodes.len())))
}

/// `ConnectedComponents(graph)`
pub fn components(call: &Call) -> Result<Value> {
    let graph = Graph::read(call, 0, false)?;
    Ok(Value::set((0..graph.nodes.len()).map(|from| Value::set(graph.named(&graph.reached(from))))))
}

/// `SimplePath(graph)`
pub fn simple_paths<const DIRECTED: bool>(call: &Call) -> Result<Value> {
    let graph = Graph::read(call, 0, DIRECTED)?;
    let (mut open, mut paths): (Vec<Vec<usize>>, _) = ((0..graph.nodes.len()).map(|at| vec![at]).collect(), Vec::new());
    while let Some(path) = open.pop() {
        let onward = graph.neighbours[path[path.len() - 1]].iter().filter(|next| !path.contains(next));
        open.extend(onward.map(|&next| [&path[..], &[next]].concat()));
        paths.push(Value::tuple(graph.named(&path)));
        call.check_size(paths.len() as u64)?;
    }
    Ok(Value::set(paths))
}

impl Graph {
    /// An edge that does not join two nodes lies on no path.
    fn read(call: &Call, argument: usize, directed: bool) -> Result<Self> {
        let graph = call.value(argument)?;
        let part = |name| graph.field(name).and_then(Value::as_set).ok_or_else(|| call.wrong("a graph", &graph));
        let nodes = part("node")?;
        let mut neighbours = vec![Vec::new(); nodes.len()];
        for edge in part("edge")? {
            if let Some([from, to]) = if directed { edge.as_tuple() } else { edge.as_set() }
                && let (Ok(from), Ok(to)) = (nodes.binary_search(from), nodes.binary_search(to))
            {
                neighbours[from].push(to);
                neighbours[to].extend((!directed).then_some(from));
            }
        }
        Ok(Self { nodes: nodes.to_vec(), neighbours })
    }

    fn reached(&self, from: usize) -> Vec<usize> {
        let (mut known, mut open, mut reached) = (vec![false; self.nodes.len()], vec![from], Vec::new());
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut known[node], true) {
                reached.push(node);
                open.extend(&self.neighbours[node]);
            }
        }
        reached
    }

    fn named(&self, positions: &[usize]) -> Vec<Value> {
        positions.iter().map(|&at| self.nodes[at].clone()).collect()
    }
}
