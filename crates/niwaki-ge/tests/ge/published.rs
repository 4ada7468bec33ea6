use std::path::PathBuf;

use crate::*;

#[test]
#[ignore = "needs NIWAKI_REFERENCE"]
fn the_authors_grammars_work_unchanged() {
    let folder = PathBuf::from(std::env::var_os("NIWAKI_REFERENCE").unwrap()).join("published");
    for name in ["noAstar-01.bnf", "astar-01.bnf", "astar-02.bnf"] {
        let grammar = grammar(&std::fs::read_to_string(folder.join(name)).unwrap());
        assert_eq!(grammar.shallowest(), 13, "{name}");
        assert_eq!(
            Initialiser::new(&grammar, None, None, 0.5)
                .unwrap()
                .depths(),
            20..=30
        );
        for genome in founders(&grammar, None, None, 44) {
            let mapping = grammar.map(&genome).unwrap();
            let text = mapping.text();
            assert!(
                text.starts_with("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<Behavior>"),
                "{name}"
            );
            assert_eq!(
                text.matches("<Connector").count(),
                text.matches("</Connector>").count()
            );
            assert_eq!(
                mapping.markers().len(),
                text.matches("BehaviourBlock").count() + 1
            );
        }
    }
}
