//! The expected values are from `scipy.stats` 1.17.1: `mannwhitneyu`, `linregress` and `tstd`.

use niwaki_lab::statistics::*;

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    let error = (found / expected - 1.0).abs();
    assert!(error < 1e-8, "{found} is not {expected}");
}

/// `[i * step % modulus + offset for i in range(count)]`
fn sample(count: u32, step: u32, offset: f64, modulus: u32) -> Vec<f64> {
    let value = |index| f64::from(index * step % modulus) + offset;
    (0..count).map(value).collect()
}

#[track_caller]
fn assert_ranks(first: &[f64], second: &[f64], u: f64, p: f64) {
    let pairs = (first.len() * second.len()) as f64;
    let test = mann_whitney(first, second).unwrap();
    let mirrored = mann_whitney(second, first).unwrap();
    assert_eq!((test.u, test.effect), (u, u / pairs));
    assert_eq!((mirrored.u, mirrored.p), (pairs - u, test.p));
    assert_close(test.p, p);
}

#[test]
fn small_samples_without_ties_are_tested_exactly() {
    assert_ranks(&[1., 4., 6.], &[2., 8., 9., 10.], 2.0, 0.22857142857142856);
    assert_ranks(&[1., 4.], &[2., 3.], 2.0, 1.0);
    let (high, low) = (sample(5, 1, 10.0, 99), sample(5, 1, 0.0, 99));
    assert_ranks(&high, &low, 25.0, 0.007936507936507936);
    let (eight, forty) = (sample(8, 7, 0.5, 31), sample(40, 11, 0.0, 53));
    assert_ranks(&eight, &forty, 91.0, 0.057054663831964524);
}

#[test]
fn large_or_tied_samples_get_the_corrected_approximation() {
    let (first, second) = (sample(9, 7, 0.5, 31), sample(9, 11, 0.0, 53));
    assert_ranks(&first, &second, 32.0, 0.47992869214595724);
    let (first, second) = ([1., 2., 2., 5.], [2., 3., 7., 7., 9.]);
    assert_ranks(&first, &second, 3.0, 0.10386194842613085);
    let (first, second) = (sample(30, 7, 3.0, 13), sample(30, 5, 0.0, 11));
    assert_ranks(&first, &second, 684.5, 0.000521806162134901);
    let (high, low) = (sample(30, 1, 100.0, 99), sample(30, 1, 0.0, 99));
    assert_ranks(&high, &low, 900.0, 3.019859359162157e-11);
    assert_ranks(&[3.0; 2], &[3.0; 3], 3.0, 1.0);
    assert_eq!(mann_whitney(&[], &[1.0]), None);
}

#[test]
fn the_line_and_the_spread_are_scipys() {
    let ys = [31000.5, 33500.0, 33100.25, 36000.0, 36900.0];
    let points: Vec<_> = sample(5, 5, 5.0, 99).into_iter().zip(ys).collect();
    let fit = least_squares(&points).unwrap();
    assert_close(fit.intercept, 29810.45);
    assert_close(fit.slope, 285.98);
    assert_close(fit.standard_error.unwrap(), 51.25439948596293);
    assert_close(fit.residual.unwrap(), 810.4032123990298);
    assert_close(mean(&ys).unwrap(), 34100.15);
    assert_close(deviation(&ys).unwrap(), 2367.298048408776);
}

#[test]
fn too_few_values_give_nothing() {
    assert_eq!((mean(&[]), deviation(&[1.0])), (None, None));
    assert_eq!(least_squares(&[(1.0, 2.0), (1.0, 3.0)]), None);
    let fit = least_squares(&[(1.0, 2.0), (2.0, 5.0)]).unwrap();
    assert_eq!((fit.slope, fit.residual), (3.0, None));
}

#[test]
fn holm_scales_by_rank_never_falls_and_stops_at_one() {
    let p_values = [0.625, 0.03125, 0.75, 0.125, 0.03515625];
    assert_eq!(holm(&p_values), [1.0, 0.15625, 1.0, 0.375, 0.15625]);
}
