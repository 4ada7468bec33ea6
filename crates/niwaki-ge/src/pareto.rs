//! NSGA-II's ordering of individuals with several objectives.

/// One number for each point, higher for better: 0 to 0.5 on the Pareto front, 1 less on each
/// front behind it, and within a front higher where the points lie further apart.
/// Each point has a value for every objective, and all are maximised.
pub fn pareto_merits(points: &[Vec<f64>]) -> Vec<f64> {
    let dominates = |a: &[f64], b: &[f64]| a != b && a.iter().zip(b).all(|(a, b)| a >= b);
    // In this order no point dominates an earlier one, so each goes to the first front that takes it.
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by(|&a, &b| {
        let orders = points[b]
            .iter()
            .zip(&points[a])
            .map(|(b, a)| b.total_cmp(a));
        orders.fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
    });
    let mut fronts: Vec<Vec<usize>> = Vec::new();
    let mut copies = Vec::new();
    for alike in order.chunk_by(|&a, &b| points[a] == points[b]) {
        let point = alike[0];
        // With two objectives, a front's latest point is its best in the second.
        let rivals = if points[point].len() <= 2 {
            1
        } else {
            usize::MAX
        };
        let beats_it = |front: &Vec<usize>| {
            let mut latest = front.iter().rev().take(rivals);
            latest.any(|&other| dominates(&points[other], &points[point]))
        };
        let rank = fronts.partition_point(beats_it);
        match fronts.get_mut(rank) {
            Some(front) => front.push(point),
            None => fronts.push(vec![point]),
        }
        copies.push((rank, alike));
    }

    let mut merits = vec![0.0; points.len()];
    // Copies of a point add nothing to the spread, and get no share of it.
    for (rank, alike) in copies {
        alike
            .iter()
            .for_each(|&point| merits[point] = -(rank as f64));
    }
    for (rank, front) in fronts.iter_mut().enumerate() {
        let objectives = points[front[0]].len();
        for objective in 0..objectives {
            let value = |point: usize| points[point].get(objective).copied().unwrap_or(0.0);
            front.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
            let (first, last) = (front[0], front[front.len() - 1]);
            let span = (value(last) - value(first)).max(f64::MIN_POSITIVE);
            for around in front.windows(3) {
                merits[around[1]] +=
                    (value(around[2]) - value(around[0])) / span / (4 * objectives) as f64;
            }
            // The ends come before all others, whose shares add up to a quarter at most.
            for end in [first, last] {
                merits[end] = 0.5 - rank as f64;
            }
        }
        front
            .iter()
            .for_each(|&point| merits[point] = merits[point].min(0.5 - rank as f64));
    }
    merits
}

#[cfg(test)]
mod tests {
    use super::pareto_merits;

    #[test]
    fn fronts_come_first_and_then_room() {
        let points = [
            [0, 10],
            [10, 0],
            [1, 9],
            [2, 8],
            [6, 5],
            [1, 1],
            [5, 5],
            [6, 5],
        ];
        let merits = pareto_merits(&points.map(|point| point.map(f64::from).to_vec()));
        let mut order: Vec<usize> = (0..points.len()).collect();
        order.sort_by(|&a, &b| merits[b].total_cmp(&merits[a]));
        assert_eq!(order, [0, 1, 4, 3, 2, 7, 6, 5]);
        assert_eq!(merits.iter().filter(|&&merit| merit >= 0.0).count(), 6);
    }
}
