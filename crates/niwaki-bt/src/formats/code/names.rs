//! Identifiers and comments, made of anything that users can write.

use std::collections::{HashMap, HashSet};

use heck::ToSnakeCase;

/// Words that one of the languages, its usual headers or the templates keep for themselves. Methods
/// start with a verb, so these matter only for parameters and fields.
const RESERVED: &str = "abs abstract acos action alignas alignof and and_eq arguments as asin asm assert \
    async atan atan2 auto await base bitand bitor bool break breakpoint byte case catch ceil char checked \
    clamp class class_name co_await co_return co_yield compl complex concept const const_cast consteval \
    constexpr constinit continue convert cos cosh debugger decimal decimals decltype def default del \
    delegate delete do double dynamic_cast ease elif else enum equals errno eval event except exp explicit \
    export extends extern false far finalize finally fixed float floor fmod for foreach friend from func \
    funcref function get_hash_code get_type global goto hash host i386 if imaginary implements implicit \
    import in inline instanceof int interface internal is is_inf is_nan lambda len lerp let linux load \
    lock log long m master mastersync match max measures memberwise_clone min mutable namespace near \
    new noexcept nonlocal noreturn not not_eq np null nullptr object onready operator or or_eq ord out \
    override package params pass place posmod pow preload print printerr printraw prints printt private \
    protected public puppet puppetsync raise randf randi randomize range readonly ref reference_equals \
    register reinterpret_cast remote remotesync requires restrict resumed return round sbyte sealed seed \
    self setget short sign signal signed sin sinh sizeof slave smoothstep sqrt stackalloc static \
    static_assert static_cast status stderr stdin stdout stepify str string struct super switch sync tan \
    tanh template this thread_local throw to_json to_string tool trait true try type_exists typedef \
    typeid typename typeof uint ulong unchecked undefined union unix unsafe unsigned ushort using var \
    virtual void volatile wchar_t weakref when while with wrapf wrapi xor xor_eq yield elseif end \
    local nil repeat then until bytes2var cartesian2polar color8 color_n db2linear dectime deep_equal \
    deg2rad dict2inst fposmod get_stack inst2dict instance_from_id inverse_lerp is_equal_approx \
    is_instance_valid is_zero_approx lerp_angle linear2db move_toward nearest_po2 parse_json \
    polar2cartesian print_debug print_stack push_error push_warning rad2deg rand_range rand_seed \
    range_lerp step_decimals str2var validate_json var2bytes var2str";

const MAX_LENGTH: usize = 60;

/// Gives each name an identifier of its own, in snake case and ASCII.
#[derive(Default)]
pub(super) struct Names {
    given: HashMap<(String, String), String>,
    /// Without `_`, so that they stay apart in camel case.
    taken: HashSet<String>,
}

impl Names {
    /// The same identifier for the same `verb` and `name`. Without a verb it is no keyword.
    pub fn of(&mut self, verb: &str, name: &str) -> String {
        let key = (verb.to_owned(), name.to_owned());
        if !self.given.contains_key(&key) {
            let fresh = self.fresh(verb, name);
            self.given.insert(key.clone(), fresh);
        }
        self.given[&key].clone()
    }

    /// An identifier that has not been given before.
    pub fn fresh(&mut self, verb: &str, name: &str) -> String {
        let mut stem = format!("{verb} {}", deunicode::deunicode(name)).to_snake_case();
        stem.truncate(MAX_LENGTH);
        stem = stem.trim_end_matches('_').to_owned();
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem.insert_str(0, "value");
        }
        let is_like = |word: &str| {
            word.bytes()
                .filter(|&it| it != b'_')
                .eq(stem.bytes().filter(|&it| it != b'_'))
        };
        if RESERVED.split(' ').any(is_like) || stem.ends_with("_t") {
            stem += "_value";
        }
        let mut names = (1..).map(|number| {
            if number == 1 {
                stem.clone()
            } else {
                format!("{stem}_{number}")
            }
        });
        names
            .find(|name| self.taken.insert(name.replace('_', "")))
            .expect("there are endless names")
    }
}

/// Text that stays inside a line comment: nothing ends the line, continues it or turns it round.
pub(super) fn comment(text: &str) -> String {
    let harmless = |c: char| match c {
        '\\' => '/',
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' => ' ',
        c if c.is_control() => ' ',
        c => c,
    };
    let text: String = text.chars().map(harmless).collect();
    text.replace("?/", "? /").trim_end().to_owned()
}
