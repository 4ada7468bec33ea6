//! The tiles that levels are made of.

/// One cell of a level, identified by the benchmark's tile id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tile(pub(crate) u8);

impl Tile {
    /// Air.
    pub(crate) const EMPTY: Tile = Tile(0);
    /// A block that has given up what it held.
    pub(crate) const USED_BLOCK: Tile = Tile(4);
    /// A plain solid block.
    pub(crate) const STAIR: Tile = Tile(9);
    /// The tile of a cannon that fires.
    pub(crate) const CANNON_MOUTH: Tile = Tile(14);
    /// A coin.
    pub(crate) const COIN: Tile = Tile(34);
    pub(crate) const PIPE_TOP: [Tile; 2] = [Tile(10), Tile(11)];
    pub(crate) const PIPE_BODY: [Tile; 2] = [Tile(26), Tile(27)];
    pub(crate) const CANNON_NECK: Tile = Tile(30);
    pub(crate) const CANNON_BASE: Tile = Tile(46);
    pub(crate) const BRICK: Tile = Tile(16);
    pub(crate) const COIN_BRICK: Tile = Tile(17);
    pub(crate) const POWER_BRICK: Tile = Tile(18);
    pub(crate) const COIN_QUESTION: Tile = Tile(21);
    pub(crate) const POWER_QUESTION: Tile = Tile(22);
    /// Left end, middle and right end.
    pub(crate) const HILL_TOP: [Tile; 3] = [Tile(132), Tile(133), Tile(134)];
    pub(crate) const HILL_BODY: [Tile; 3] = [Tile(148), Tile(149), Tile(150)];
    /// The left and right ends of a hill top that stands in front of a taller hill.
    pub(crate) const HILL_TOP_IN_FRONT: [Tile; 2] = [Tile(180), Tile(182)];
    /// Ground as the generator lays it, before it gets edges. It is not solid.
    pub(crate) const RAW_GROUND: Tile = Tile(145);
    pub(crate) const GROUND_SURFACE: Tile = Tile(129);
    pub(crate) const SOLID_GROUND: Tile = Tile(153);

    /// The benchmark's id.
    pub const fn id(self) -> u8 {
        self.0
    }

    /// Whether it blocks movement from every side.
    pub(crate) const fn is_solid(self) -> bool {
        let ground_edge = matches!(self.0,
            128..=130 | 136..=138 | 140..=142 | 144 | 146 | 152..=154 | 156..=158
            | 160..=162 | 168..=170 | 172..=174);
        let block = matches!(self.0, 4 | 9) || self.is_brick() || self.is_question();
        ground_edge || block || self.is_pipe() || self.is_cannon()
    }

    /// Whether it is a hill top, which blocks only downward movement.
    pub(crate) const fn is_one_way(self) -> bool {
        matches!(self.0, 132..=134 | 180 | 182)
    }

    /// Whether it is the scenery under a hill top.
    pub(crate) const fn is_hill_body(self) -> bool {
        matches!(self.0, 148..=150)
    }

    /// Whether it is ground: an edge, a corner or the inside.
    pub(crate) const fn is_ground(self) -> bool {
        self.0 >= 128 && !self.is_one_way() && !self.is_hill_body()
    }

    /// Whether it looks like a brick, whatever it holds.
    pub(crate) const fn is_brick(self) -> bool {
        matches!(self.0, 16..=18)
    }

    /// Whether it is a question block.
    pub(crate) const fn is_question(self) -> bool {
        matches!(self.0, 21 | 22)
    }

    /// Whether it is part of a pipe.
    pub(crate) const fn is_pipe(self) -> bool {
        matches!(self.0, 10 | 11 | 26 | 27)
    }

    /// Whether it is part of a cannon.
    pub(crate) const fn is_cannon(self) -> bool {
        matches!(self.0, 14 | 30 | 46)
    }

    /// Whether an agent sees anything here at the middle zoom.
    pub(crate) const fn is_obstacle(self) -> bool {
        !matches!(self, Tile::EMPTY | Tile::RAW_GROUND) && !self.is_hill_body()
    }

    /// The tile of a cannon that lies `depth` rows under its mouth.
    pub(crate) const fn cannon(depth: i32) -> Tile {
        match depth {
            0 => Tile::CANNON_MOUTH,
            1 => Tile::CANNON_NECK,
            _ => Tile::CANNON_BASE,
        }
    }
}
