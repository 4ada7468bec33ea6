//! Measures the figures of docs/performance.md: `cargo bench`, or `cargo bench -- ticks runs`.

mod evolving;
mod games;
mod playing;
mod process;
mod seeing;

const SECTIONS: [(&str, fn()); 18] = [
    ("rivals", games::rivals),
    ("ticks", playing::ticks),
    ("instructions", playing::instructions),
    ("decisions", playing::decisions),
    ("paths", seeing::paths),
    ("raw", seeing::raw),
    ("minatar", games::minatar),
    ("share", games::share),
    ("runs", evolving::runs),
    ("releases", evolving::releases),
    ("predictive", evolving::predictive),
    ("threads", evolving::threads),
    ("scaling", evolving::scaling),
    ("memory", evolving::memory),
    ("vectors", games::vectors),
    ("protocol", games::protocol),
    ("batches", games::batches),
    // Last, because it evolves in this process, and a child's peak memory starts at its parent's.
    ("shortcuts", evolving::shortcuts),
];

fn main() {
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    for (name, measure) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("{name}");
            measure();
        }
    }
}
