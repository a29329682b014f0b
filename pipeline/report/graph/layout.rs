//! Places blocks in rows, and constructs as nested boxes that never overlap.
//!
//! Every edge but a back edge leads to a lower row, and a merge block lies below all of its
//! construct. A box is packed from its blocks, its inner boxes, and a thin lane for the edges that
//! skip rows. Edges move sideways only between rows, so none crosses a block.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Graph, ROOT};

const SPACING: i32 = 12;
const ROW_GAP: i32 = 34;
/// A box's room above its header, and below its last row.
const BOX_PADDING: i32 = 12;
/// Between the lower sides of boxes that end in the same row.
const BOX_STEP: i32 = 5;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rectangle {
    pub(super) x: i32,
    pub(super) y: i32,
    pub(super) width: i32,
    pub(super) height: i32,
}

pub(super) struct Layout {
    pub(super) blocks: Vec<Rectangle>,
    /// The first is the whole drawing.
    pub(super) clusters: Vec<Rectangle>,
    pub(super) row_of: Vec<usize>,
    /// The vertical extent of each row.
    pub(super) rows: Vec<Range<i32>>,
    /// Where each edge that is not between neighbouring rows runs, by its two blocks.
    pub(super) lanes: BTreeMap<(usize, usize), i32>,
}

/// In the order in which they are packed, from left to right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    BackLane { to: usize },
    Block(usize),
    Cluster(usize),
    Lane { to: usize },
}

struct Item {
    part: Part,
    rows: Range<usize>,
    width: i32,
    /// From the left side of its cluster.
    x: i32,
}

/// `sizes` holds each block's width and height.
pub(super) fn arrange(graph: &Graph, sizes: &[(i32, i32)]) -> Layout {
    let row_of = assign_rows(graph);
    let mut items: Vec<Vec<Item>> = graph.clusters.iter().map(|_| Vec::new()).collect();
    for (at, block) in graph.blocks.iter().enumerate() {
        let rows = row_of[at]..row_of[at] + 1;
        items[block.cluster].push(Item { part: Part::Block(at), rows, width: sizes[at].0, x: 0 });
    }
    let lane_of = add_lanes(graph, &row_of, &mut items);

    let mut inner_first: Vec<usize> = (0..graph.clusters.len()).collect();
    inner_first.sort_by_cached_key(|&cluster| std::cmp::Reverse(graph.around(cluster).count()));
    let mut boxes = vec![Packed::default(); graph.clusters.len()];
    for &cluster in &inner_first {
        let packed = pack(&mut items[cluster], &boxes);
        if cluster != ROOT {
            let (rows, width) = (packed.rows.clone(), packed.width);
            items[graph.clusters[cluster].parent].push(Item {
                part: Part::Cluster(cluster),
                rows,
                width,
                x: 0,
            });
        }
        boxes[cluster] = packed;
    }

    let rows = stack_rows(&row_of, sizes, &boxes);
    let mut clusters: Vec<Rectangle> = boxes.iter().map(|packed| packed.rectangle(&rows)).collect();
    let mut blocks = vec![Rectangle::default(); sizes.len()];
    let mut lane_x = BTreeMap::new();
    for &cluster in inner_first.iter().rev() {
        for item in &items[cluster] {
            let x = clusters[cluster].x + item.x;
            match item.part {
                Part::Block(at) => {
                    let (width, height) = sizes[at];
                    blocks[at] = Rectangle { x, y: rows[row_of[at]].start, width, height };
                }
                Part::Cluster(inner) => clusters[inner].x = x,
                lane => drop(lane_x.insert((cluster, lane), x)),
            }
        }
    }
    clusters[ROOT].height += std::mem::take(&mut clusters[ROOT].y);
    let lanes = lane_of.into_iter().map(|(edge, lane)| (edge, lane_x[&lane])).collect();
    Layout { blocks, clusters, row_of, rows, lanes }
}

/// The longest path to each block that takes no back edge.
fn assign_rows(graph: &Graph) -> Vec<usize> {
    let below = |at: usize| {
        let block = &graph.blocks[at];
        let cluster = &graph.clusters[block.cluster];
        // Only a construct's first block leads to the continue target; the rest may lie after it.
        let continue_target = cluster.continue_target.filter(|_| cluster.header == at);
        block.edges.iter().map(|edge| edge.to).chain(cluster.merge).chain(continue_target)
    };
    let mut seen = vec![false; graph.blocks.len()];
    let mut postorder = Vec::new();
    for root in 0..graph.blocks.len() {
        let mut path = Vec::from_iter((!seen[root]).then(|| (root, below(root))));
        seen[root] = true;
        while let Some((at, rest)) = path.last_mut() {
            match rest.find(|&next| !std::mem::replace(&mut seen[next], true)) {
                Some(next) => path.push((next, below(next))),
                None => {
                    postorder.push(*at);
                    path.pop();
                }
            }
        }
    }
    let mut placed = vec![false; graph.blocks.len()];
    let mut rows = vec![0; graph.blocks.len()];
    for &at in postorder.iter().rev() {
        placed[at] = true;
        for next in below(at).filter(|&next| !placed[next]) {
            rows[next] = rows[next].max(rows[at] + 1);
        }
    }
    rows
}

/// Gives each long edge a lane, which edges to one block share. Returns each one's cluster and lane.
fn add_lanes(
    graph: &Graph,
    row_of: &[usize],
    items: &mut [Vec<Item>],
) -> Vec<((usize, usize), (usize, Part))> {
    let mut spans: BTreeMap<(usize, Part), Range<usize>> = BTreeMap::new();
    let mut lane_of = Vec::new();
    for (from, block) in graph.blocks.iter().enumerate() {
        for to in
            block.edges.iter().map(|edge| edge.to).filter(|&to| row_of[to] != row_of[from] + 1)
        {
            let (part, rows) = if row_of[to] > row_of[from] {
                (Part::Lane { to }, row_of[from] + 1..row_of[to])
            } else {
                (Part::BackLane { to }, row_of[to]..row_of[from] + 1)
            };
            let lane = (lane_cluster(graph, from, to), part);
            let span = spans.entry(lane).or_insert(rows.clone());
            *span = span.start.min(rows.start)..span.end.max(rows.end);
            lane_of.push(((from, to), lane));
        }
    }
    for ((cluster, part), rows) in spans {
        items[cluster].push(Item { part, rows, width: 0, x: 0 });
    }
    lane_of
}

/// The construct that the edge leaves by its merge block, or else the innermost around both ends.
fn lane_cluster(graph: &Graph, from: usize, to: usize) -> usize {
    let mut around_target: Vec<usize> = graph.around(graph.blocks[to].cluster).collect();
    around_target.sort_unstable();
    let fits = |cluster: &usize| {
        graph.clusters[*cluster].merge == Some(to) || around_target.binary_search(cluster).is_ok()
    };
    graph.around(graph.blocks[from].cluster).find(fits).unwrap_or(ROOT)
}

#[derive(Clone, Default)]
struct Packed {
    rows: Range<usize>,
    width: i32,
    /// How many boxes inside it end in its last row.
    nested_ends: i32,
}

impl Packed {
    fn rectangle(&self, rows: &[Range<i32>]) -> Rectangle {
        let y = rows[self.rows.start].start - BOX_PADDING;
        let bottom = rows[self.rows.end - 1].end + BOX_PADDING + BOX_STEP * self.nested_ends;
        Rectangle { x: 0, y, width: self.width, height: bottom - y }
    }
}

/// Sets each item's `x` halfway between the furthest left and right that it could be pushed. Both
/// extremes keep the items in order, so the middle has no overlap either.
fn pack(items: &mut [Item], boxes: &[Packed]) -> Packed {
    items.sort_by_key(|item| match item.part {
        Part::BackLane { .. } => (0, usize::MAX - item.rows.len()),
        Part::Block(_) | Part::Cluster(_) => (1, item.rows.start),
        Part::Lane { .. } => (2, item.rows.len()),
    });
    let start = items.iter().map(|item| item.rows.start).min().unwrap_or(0);
    let end = items.iter().map(|item| item.rows.end).max().unwrap_or(0);
    let push = |skyline: &mut [i32], item: &Item| {
        let skyline = &mut skyline[item.rows.start - start..item.rows.end - start];
        let x = skyline.iter().copied().max().unwrap_or(0);
        skyline.fill(x + item.width + SPACING);
        x
    };
    let mut skyline = vec![SPACING; end - start];
    items.iter_mut().for_each(|item| item.x = push(&mut skyline, item));
    let width = skyline.iter().copied().max().unwrap_or(0);
    skyline.fill(SPACING);
    for item in items.iter_mut().rev() {
        item.x = item.x.midpoint(width - item.width - push(&mut skyline, item));
    }
    let ending = items.iter().filter(|item| item.rows.end == end).map(|item| match item.part {
        Part::Cluster(inner) => boxes[inner].nested_ends + 1,
        _ => 0,
    });
    Packed { rows: start..end, width, nested_ends: ending.max().unwrap_or(0) }
}

fn stack_rows(row_of: &[usize], sizes: &[(i32, i32)], boxes: &[Packed]) -> Vec<Range<i32>> {
    let count = boxes[ROOT].rows.end;
    let (mut heights, mut nested_ends) = (vec![0; count], vec![0; count]);
    for (&row, &(_, height)) in row_of.iter().zip(sizes) {
        heights[row] = heights[row].max(height);
    }
    for packed in boxes {
        let last = &mut nested_ends[packed.rows.end - 1];
        *last = packed.nested_ends.max(*last);
    }
    let mut y = BOX_PADDING + BOX_STEP;
    let rows = heights.into_iter().zip(nested_ends).map(|(height, nested_ends)| {
        let row = y..y + height;
        y = row.end + ROW_GAP + BOX_STEP * nested_ends;
        row
    });
    rows.collect()
}
