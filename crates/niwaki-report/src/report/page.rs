//! The order of the report, and its page.

use std::collections::HashSet;

use minijinja::{Environment, UndefinedBehavior, Value, context};

use super::comparison::{Comparison, Matrix, unlike_terms};
use super::figures::{Figure, Figures};
use super::system::System;
use super::table::Table;
use super::trees::{self, Replayer, Showing};
use super::{Host, Live, cast, champions, files, fronts, one_run, tables, text};

enum Part<'a> {
    Table(Table),
    /// A long table, which the page shows on request under this summary.
    Folded(&'static str, Table),
    Figure(Figure),
    Matrix(Matrix<'a>),
    Tree(Showing),
    /// The replay of the first system, inside the page. It has a checksum, by which a live page tells that it has changed.
    Replay(u32),
    Command(String),
}

pub(super) struct Page<'a> {
    title: &'a str,
    systems: &'a [System<'a>],
    is_study: bool,
    sections: Vec<(&'static str, Vec<Part<'a>>)>,
    /// The name and the text of each file that the page links to, but does not show.
    unshown: Vec<(String, String)>,
}

fn table<'a>(table: Table) -> Option<Part<'a>> {
    (table.rows() > 0).then_some(Part::Table(table))
}

fn folded<'a>(summary: &'static str, table: Table) -> Option<Part<'a>> {
    (table.rows() > 0).then_some(Part::Folded(summary, table))
}

fn figure<'a>(figure: Option<Figure>) -> Option<Part<'a>> {
    figure.map(Part::Figure)
}

impl<'a> Page<'a> {
    pub fn of_study(
        title: &'a str,
        systems: &'a [System],
        named_pairs: &[[String; 2]],
        host: &dyn Host,
        replayer: Replayer,
    ) -> Self {
        let (figures, comparison) = (Figures::new(systems), Comparison::of(systems, named_pairs));

        let scores = vec![
            table(tables::final_scores(systems)),
            figure(figures.final_scores()),
        ];
        let learning = vec![
            figure(figures.test_score()),
            figure(figures.training_score()),
            table(tables::fits(systems, "test", |row| row.test_score)),
            table(tables::fits(systems, "training", |row| {
                Some(row.best_fitness)
            })),
        ];
        let pairs = match named_pairs {
            [] => folded("Every pair, with U and p", comparison.table()),
            _ => table(comparison.table()),
        };
        let tests = vec![comparison.matrix().map(Part::Matrix), pairs];
        let mut behaviour = vec![
            table(tables::final_metrics(systems)),
            table(tables::leaf_use(systems)),
        ];
        behaviour.extend(figures.metrics().into_iter().map(Some).map(figure));
        let size = vec![
            table(tables::final_sizes(systems)),
            figure(figures.genome_length()),
            figure(figures.blocks()),
        ];
        let fronts = systems
            .iter()
            .zip(1..)
            .filter_map(|(system, number)| fronts::front(system, number));
        let fronts = fronts
            .flat_map(|(plot, trees)| [figure(plot), folded("The trees of the front", trees)]);
        let details = vec![
            table(tables::differences(systems)),
            folded("Every setting", tables::settings(systems)),
            folded("Every run", tables::runs(systems)),
        ];
        let trees = systems
            .iter()
            .zip(1..)
            .map(|(system, number)| trees::show(system, number, host, replayer).map(Part::Tree));
        let champions = systems
            .iter()
            .zip(1..)
            .map(|(it, number)| champions::table(it, number).map(Part::Table));
        let casts = systems
            .iter()
            .zip(1..)
            .map(|(it, number)| cast::show(it, number, host, replayer).map(Part::Tree));
        let sections = [
            ("Cast", casts.collect()),
            ("Best trees", trees.collect()),
            ("Champions", champions.collect()),
            ("Final scores", scores),
            ("Learning curves", learning),
            ("Rank tests", tests),
            ("Behaviour", behaviour),
            ("Size", size),
            ("Trade-offs", fronts.collect()),
            ("Settings and runs", details),
        ];
        let mut page = Self {
            title,
            systems,
            is_study: true,
            sections: Vec::new(),
            unshown: Vec::new(),
        };
        for (title, parts) in sections {
            page.add(title, parts);
        }
        page
    }

    /// `systems` has one system of one run. The files of a study's page are written for it too.
    pub fn of_run(
        title: &'a str,
        systems: &'a [System],
        host: &dyn Host,
        replayer: Replayer,
    ) -> Self {
        let (system, run) = (&systems[0], &systems[0].runs[0]);
        let mut page = Self::of_study(title, systems, &[], host, replayer);
        let (files, mut sections) = (page.attachments(), std::mem::take(&mut page.sections));
        let mut take = |wanted: &str| {
            let found = sections.extract_if(.., |(title, _)| *title == wanted);
            found
                .flat_map(|(_, parts)| parts)
                .map(Some)
                .collect::<Vec<_>>()
        };
        let replay = files.iter().find(|(name, _)| name == "replay-1.html");
        let replay = replay.map(|it| Part::Replay(crc32fast::hash(it.1.as_bytes())));
        let result = run.pruned().and_then(|text| system.parse(text));
        let worth = result.and_then(|tree| host.explain(run, &tree));
        let figures = Figures::new(systems);
        let is_drawn = |it: &Figure| it.drawing.is_some();
        let curve = one_run::fresh_curve(run).or_else(|| figures.training_score().filter(is_drawn));
        let test_curve = figures
            .test_score()
            .filter(is_drawn)
            .filter(|_| run.settings().follows_schedule());
        let settings = run
            .directory()
            .join("settings.toml")
            .to_string_lossy()
            .into_owned();
        let words = ["evolve", "--settings", &settings, "--out", "again"].map(str::to_owned);
        let command = host
            .command(run, &words)
            .filter(|_| run.imitation().is_none());

        page.add("Cast", take("Cast"));
        page.add("Tree", take("Best trees"));
        page.add("Score", vec![table(one_run::rivals(system, run))]);
        page.add("Replay", vec![replay]);
        page.add(
            "Score against size",
            vec![
                figure(one_run::score_against_size(run)),
                table(trees::ladder(run, 1, host)),
            ],
        );
        page.add("Learning curve", vec![figure(test_curve), figure(curve)]);
        page.add(
            "Blocks",
            vec![worth.and_then(|it| table(one_run::blocks(run, &it)))],
        );
        page.add("Champions", take("Champions"));
        page.add("Trade-offs", take("Trade-offs"));
        page.add(
            "Repeat it",
            vec![
                command.map(Part::Command),
                folded("Its settings", tables::settings(systems)),
            ],
        );
        page.unshown.clear();
        let shown = page.attachments();
        page.unshown.extend(
            files
                .into_iter()
                .filter(|(name, _)| shown.iter().all(|it| it.0 != *name)),
        );
        Self {
            is_study: false,
            ..page
        }
    }

    /// Adds a section, unless it is empty. A figure with too little to draw leaves only its data.
    fn add(&mut self, title: &'static str, parts: Vec<Option<Part<'a>>>) {
        let is_shown = |part: &Part| !matches!(part, Part::Figure(Figure { drawing: None, .. }));
        let (shown, others): (Vec<_>, Vec<_>) = parts.into_iter().flatten().partition(is_shown);
        self.unshown.extend(others.iter().flat_map(Part::files));
        self.sections
            .extend((!shown.is_empty()).then_some((title, shown)));
    }

    /// The name and the text of each file beside the page.
    pub fn attachments(&self) -> Vec<(String, String)> {
        let parts = self.sections.iter().flat_map(|(_, parts)| parts);
        let mut files: Vec<_> = parts
            .flat_map(Part::files)
            .chain(self.unshown.clone())
            .collect();
        let mut names = HashSet::new();
        files.retain(|(name, _)| names.insert(name.clone()));
        files
    }

    pub fn html(&self, live: Option<&Live>) -> String {
        let systems = || self.systems.iter();
        let section = |(title, parts): &(&str, Vec<Part>)| {
            let parts: Vec<_> = parts.iter().map(Part::context).collect();
            context! { title, id => text::slug(title), parts }
        };
        let names = |which: fn(&&System) -> bool| -> Vec<_> {
            systems().filter(which).map(|system| &system.name).collect()
        };
        let page = context! {
            title => self.title,
            live,
            has_cast => self.sections.iter().any(|it| it.0 == "Cast"),
            cast_script => Value::from_safe_string(include_str!("cast.js").to_owned()),
            live_script => Value::from_safe_string(include_str!("live.js").to_owned()),
            is_study => self.is_study,
            game => systems().flat_map(|it| it.runs).find_map(|run| run.game()),
            unshown => Vec::from_iter(self.unshown.iter().map(|(name, _)| name)),
            signature => Value::from_safe_string(files::SIGNATURE.to_owned()),
            version => env!("CARGO_PKG_VERSION"),
            systems => systems().count(),
            planned => systems().map(|system| system.planned).sum::<usize>(),
            finished => systems().flat_map(System::finished).count(),
            is_empty => systems().all(|system| system.shown().is_empty()),
            mixed_budgets => names(|system| system.budgets().len() > 1),
            unlike_terms => unlike_terms(self.systems),
            sections => self.sections.iter().map(section).collect::<Vec<_>>(),
        };
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        environment.set_trim_blocks(true);
        // The name's extension turns on HTML escaping.
        environment
            .render_named_str(
                "page.html",
                concat!(include_str!("cast.html"), include_str!("page.html")),
                page,
            )
            .expect("the template fits its context")
    }
}

impl Part<'_> {
    fn files(&self) -> Vec<(String, String)> {
        let csv = |table: &Table| (format!("{}.csv", table.name), table.csv());
        match self {
            Self::Table(table) | Self::Folded(_, table) => vec![csv(table)],
            Self::Figure(figure) => {
                let svg = figure
                    .drawing
                    .iter()
                    .map(|it| (format!("{}.svg", figure.name), it.wide.clone()));
                svg.chain(figure.data.as_ref().map(csv)).collect()
            }
            Self::Tree(tree) => tree.files.clone(),
            Self::Matrix(_) | Self::Replay(_) | Self::Command(_) => Vec::new(),
        }
    }

    fn context(&self) -> Value {
        match self {
            Self::Table(table) => context! { table => table.shown() },
            Self::Folded(summary, table) => context! { summary, table => table.shown() },
            Self::Figure(figure) => context! {
                svg => figure.drawing.as_ref().map(|it| [&it.wide, &it.narrow].map(|svg| Value::from_safe_string(svg.clone()))),
                name => figure.name,
                caption => figure.caption,
                has_data => figure.data.is_some(),
            },
            Self::Matrix(matrix) => context! { matrix },
            Self::Tree(tree) => tree.context.clone(),
            Self::Replay(version) => context! { replay => "replay-1.html", version },
            Self::Command(command) => context! { command },
        }
    }
}
