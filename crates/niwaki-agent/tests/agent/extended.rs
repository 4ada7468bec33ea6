//! The extended controller's leaves, each on a level where DefaultGoRight alone does worse.

use niwaki_platformer::{Mode, Outcome, Rules, Summary};

use crate::{level, mirrored, play};

/// The result without and with `blocks` before DefaultGoRight.
fn compare(blocks: &str, picture: &str, mode: Mode) -> [Summary; 2] {
    ["", blocks].map(|blocks| {
        let tree = format!("selector {{ {blocks} DefaultGoRight }}");
        play(&tree, &level(picture), Rules::new(30, mode)).0
    })
}

fn meadow(enemy: char) -> String {
    format!(
        "-M{}{enemy}{}F- {}",
        "-".repeat(37),
        "-".repeat(18),
        "X".repeat(60)
    )
}

#[test]
fn a_hop_clears_a_spiky() {
    for trigger in ["NoJumpableEnemyIn(0, 3, -1, 0)", "EnemyOnPath(3)"] {
        let [plain, hopping] = compare(
            &format!("sequence {{ {trigger} Hop(3) }}"),
            &meadow('y'),
            Mode::Small,
        );
        assert_eq!(
            (plain.outcome, hopping.outcome),
            (Some(Outcome::Dead), Some(Outcome::Won)),
            "{trigger}"
        );
    }
}

#[test]
fn a_clear_hop_or_a_dodge_avoids_the_spiky_behind_the_first() {
    let picture = meadow('y').replacen("y---", "y--y", 1);
    let outcome = |blocks| compare(blocks, &picture, Mode::Small)[1].outcome.unwrap();
    let ways = [
        "sequence { EnemyOnPath(4) Hop(2) }",
        "sequence { EnemyOnPath(4) HopClear }",
        "Dodge sequence { EnemyOnPath(4) Hop(2) }",
    ];
    assert_eq!(
        ways.map(outcome),
        [Outcome::Dead, Outcome::Won, Outcome::Won]
    );
}

#[test]
fn a_hop_never_ends_in_a_pit() {
    let picture = "-M-----------------------F- XXXXXXX---XX----XXX---XXXXX";
    assert_eq!(
        compare("Hop(3)", picture, Mode::Small)[1].outcome,
        Some(Outcome::Won)
    );
    assert_eq!(
        compare("JumpRightRunShort", picture, Mode::Small)[1].outcome,
        Some(Outcome::Dead)
    );
}

#[test]
fn slow_following_and_waiting_shoot_what_is_ahead() {
    for action in ["FollowSlowly", "FollowFiring", "Wait"] {
        let block = format!("sequence {{ HasFire EnemyIn(0, 8, -1, 0) {action} }}");
        // The first press of speed throws a fireball in any case, so there are two to shoot.
        let picture = meadow('k').replacen("k---", "k--k", 1);
        let [plain, shooting] = compare(&block, &picture, Mode::Fire);
        assert_eq!((plain.fire_kills, shooting.fire_kills), (1, 2), "{action}");
        assert_eq!(shooting.outcome, Some(Outcome::Won), "{action}");
    }
}

#[test]
fn a_pounce_turns_a_hop_into_a_stomp() {
    let hop = "sequence { JumpableEnemyIn(0, 3, -1, 0) Hop(8) }";
    let stomps = |blocks: &str| compare(blocks, &meadow('g'), Mode::Small)[1].stomp_kills;
    assert_eq!((stomps(hop), stomps(&format!("Pounce {hop}"))), (0, 1));
}

#[test]
fn a_hurt_player_fetches_a_flower() {
    let picture = "
        ----------?-------------------
        ------------------------------
        ------------------------------
        -M--------------------------F-
        XXXXXXXXXXXXXXXXXXXXXXXXXXXXXX";
    let blocks = "BumpQuestion sequence { GetPathToQuestionAhead FollowCurrentPath }
                  sequence { non { HasFire } GetPathToPowerUp FollowCurrentPath }";
    let [plain, fetching] = compare(blocks, picture, Mode::Large);
    assert_eq!(
        (plain.final_mode, fetching.final_mode),
        (Mode::Large, Mode::Fire)
    );
    assert_eq!(fetching.outcome, Some(Outcome::Won));
}

#[test]
fn a_path_along_coins_climbs_for_them() {
    let picture = "
        ------oooooooo----------------
        ------------------------------
        -----DDDDDDDDDD---------------
        ------------------------------
        -M--------------------------F-
        XXXXXXXXXXXXXXXXXXXXXXXXXXXXXX";
    let [plain, greedy] = compare(
        "sequence { GetPathAlongCoins FollowCurrentPath }",
        picture,
        Mode::Large,
    );
    assert!(
        plain.coins == 0 && greedy.coins >= 6,
        "{} and {}",
        plain.coins,
        greedy.coins
    );
}

#[test]
fn windows_face_the_way_that_the_player_goes() {
    for (side, picture) in [("Right", meadow('y')), ("Left", mirrored(&meadow('y')))] {
        let tree = format!(
            "selector {{ sequence {{ IsOnGround IsFasterThan(8) EnemyIn(1, 4, 0, 0) Jump{side}RunShort }} Run{side} }}"
        );
        assert_eq!(
            play(&tree, &level(&picture), Rules::new(30, Mode::Small))
                .0
                .outcome,
            Some(Outcome::Won),
            "{side}"
        );
    }
}
