//! `#[arg(..)]`

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolwright::{Toolbox, tool, tools};

use crate::{answer, assert_unbuildable, properties, refused, toolbox};

const MOST: u8 = 14;
const TENTH: f32 = 0.1;

/// A parameter with these constraints must accept each of the first values, and refuse each of the second.
macro_rules! limits {
    ($($test:ident: $constraints:meta $type:ty, [$($accepted:tt)*] [$($wrong:tt)*];)*) => {$(
        #[tokio::test]
        async fn $test() {
            /// Takes a value.
            #[tool(read)]
            async fn take(#[$constraints] _value: $type) {}
            let toolbox = toolbox(tools![take]);
            $(answer(toolbox.call_value("take", &json!({ "_value": $accepted })).await);)*
            $(assert_eq!(refused(&toolbox, "take", &json!({ "_value": $wrong }).to_string()).await, ["/_value"]);)*
        }
    )*};
}

#[derive(Deserialize, JsonSchema)]
struct Nights(#[expect(dead_code)] u8);

limits! {
    bounds_are_inclusive: arg(range(min = 1, max = 14)) u8, [1 14] [0 15];
    bounds_may_be_fractions: arg(range(min = -0.5, max = 0.5)) f64, [(-0.5) 0 0.5] [(-0.51) 0.51];
    bounds_may_be_whole_for_a_float: arg(range(min = 0, max = 1.0)) f32, [0 0.5 1] [(-0.1) 1.1];
    bounds_may_be_negative: arg(range(min = -90, max = -1)) i8, [(-90) (-1)] [(-91) 0];
    bounds_may_have_suffixes: arg(range(min = -1_i64, max = 1_000u32)) i64, [(-1) 1000] [(-2) 1001];
    bounds_may_be_hexadecimal: arg(range(max = 0xFFFF_FFFF)) u64, [4_294_967_295_u64] [4_294_967_296_u64];
    bounds_may_be_constants: arg(range(min = MOST / 2, max = MOST)) u32, [7 14] [6 15];
    a_short_float_is_the_bound_as_written: arg(range(min = TENTH, max = 0.7f32)) f32, [0.1 0.7] [0.09 0.71];
    large_bounds_are_exact: arg(range(min = 18_446_744_073_709_551_614)) u64, [(u64::MAX - 1)] [(u64::MAX - 2)];
    a_wider_bound_leaves_the_limit_of_the_type: arg(range(max = 1000)) u8, [255] [256];
    bounds_reach_into_an_option: arg(range(min = 1)) Option<u8>, [1 null] [0];
    bounds_reach_into_a_newtype: arg(range(max = 3)) Nights, [3] [4];
    the_length_of_a_text_is_in_characters: arg(length(min = 1, max = 2)) &str, ["é" "你好"] ["" "abc"];
    the_length_of_a_list_is_in_items: arg(length(equal = 2)) Vec<u8>, [[1, 2]] [[1] [1, 2, 3]];
    the_length_of_a_map_is_in_keys: arg(length(max = 1)) BTreeMap<String, u8>, [{"a": 1}] [{"a": 1, "b": 2}];
    a_length_may_be_a_constant: arg(length(max = MOST / 7)) Option<String>, ["ab" null] ["abc"];
    a_pattern_is_enforced: arg(pattern = r"^[A-Z]{2}\d$") String, ["AB1"] ["ab1" "AB12"];
    a_format_is_enforced: arg(format = "email") String, ["a@example.com"] ["a"];
}

#[tokio::test]
async fn defaults_are_published_and_applied() {
    #[derive(Default, Serialize, Deserialize, JsonSchema)]
    enum Unit {
        #[default]
        Celsius,
        Kelvin,
    }
    /// Lists its arguments.
    #[tool]
    async fn list(
        #[arg(default = MOST)] days: u8,
        #[arg(default = 0.1)] share: f32,
        #[arg(default = "Faro")] city: &str,
        #[arg(default = "pt")] country: Option<String>,
        #[arg(default)] unit: Unit,
        #[arg(default = Unit::Kelvin)] other: Unit,
        #[arg(default = vec![1])] hours: &[u8],
    ) -> String {
        serde_json::to_string(&(days, share, city, country, unit, other, hours)).unwrap()
    }
    let toolbox = toolbox(tools![list]);
    let expected = json!([14, 0.1, "Faro", "pt", "Celsius", "Kelvin", [1]]);
    let published = properties(&toolbox, "list").as_object().unwrap().values().map(|one| one["default"].clone());
    assert_eq!(published.collect::<serde_json::Value>(), expected);
    assert_eq!(answer(toolbox.call("list", "{}").await), expected.to_string());
}

#[test]
fn examples_are_published_and_a_secret_default_is_not() {
    /// Signs in.
    #[tool]
    async fn sign_in(
        #[arg(example = 0.1f32, example = 2)] _delay: f32,
        #[arg(secret, default = "hunter2", rename = "password")] _word: String,
    ) {
    }
    let toolbox = toolbox(tools![sign_in]);
    assert_eq!(properties(&toolbox, "sign_in")["_delay"]["examples"], json!([0.1, 2]));
    assert_eq!(properties(&toolbox, "sign_in")["password"], json!({ "type": "string" }));
    assert_eq!(toolbox.tool("sign_in").unwrap().secrets, ["password"]);
}

/// What the macro cannot see, because it is in a constant or in the schema of the author's own type.
macro_rules! unbuildable {
    ($($test:ident: ($($parameters:tt)*) $reason:literal;)*) => {$(
        #[test]
        fn $test() {
            /// Takes a value.
            #[tool]
            async fn take($($parameters)*) {}
            assert_unbuildable(Toolbox::builder().tools(tools![take]), $reason);
        }
    )*};
}

#[derive(Deserialize, JsonSchema)]
struct Stay {
    _nights: u8,
}

unbuildable! {
    a_range_needs_a_number: (#[arg(range(min = 1))] _stay: Stay) "`range` does not apply to the type of `_stay`";
    a_length_needs_something_to_count: (#[arg(length(min = 1))] _n: Nights) "`length` does not apply";
    a_pattern_needs_a_text: (#[arg(pattern = "a")] _n: Nights) "`pattern` or `format` does not apply";
    constant_bounds_must_leave_a_value: (#[arg(range(min = MOST, max = 3))] _n: u8) "no value meets the limits of `_n`";
    float_bounds_must_leave_a_value: (#[arg(range(min = TENTH, max = 0))] _n: f32) "no value meets the limits of `_n`";
    bounds_must_meet_the_type: (#[arg(range(min = 300))] _n: u8) "no value meets the limits of `_n`";
    a_bound_must_be_finite: (#[arg(range(max = f64::NAN))] _n: f64) "a bound of `_n` is not a finite number";
    a_length_must_be_a_count: (#[arg(length(min = TENTH))] _t: String) "not a whole number from zero up";
    lengths_must_leave_a_value: (#[arg(length(min = MOST, max = 3))] _t: String) "no value meets the limits of `_t`";
    a_default_must_keep_the_limits: (#[arg(pattern = "^a", default = "b")] _t: String) "the default of `_t` breaks";
    a_flattened_field_must_not_be_a_parameter: (_nights: u8, #[arg(flatten)] _stay: Stay) "`_nights` is both";
    only_an_object_can_be_flattened: (#[arg(flatten)] _nights: Nights) "must be an object";
}
