//! The numbers of the [crowd model](super::crowd) that differ between its two kinds of walker.

use crate::lanes::{Lanes, Mask};

macro_rules! manners {
    ($($(#[$doc:meta])* $field:ident: $default:expr, $person:expr;)+) => {
        pub(super) struct Manner<T> {
            $($(#[$doc])* pub $field: T,)+
        }

        /// Chosen for the most flow and the least jostling, over seeded scenes of many kinds.
        const DEFAULT: Manner<f32> = Manner { $($field: $default,)+ };

        /// Fitted to measurements of people.
        pub(super) const PERSON: Manner<f32> = Manner { $($field: $person,)+ };

        impl<L: Lanes> Manner<L> {
            #[cfg_attr(not(unoptimised), inline(always))]
            pub fn of(is_person: L::Mask) -> Self {
                if !is_person.any() {
                    return Self { $($field: L::splat(DEFAULT.$field),)+ };
                }
                Self { $($field: L::select(is_person, L::splat(PERSON.$field), L::splat(DEFAULT.$field)),)+ }
            }
        }
    };
}

// The default first, and then a person's.
manners! {
    /// The weight of the wish in the velocity that others plan round, and how much of that two with one wish lose.
    intent: 0.3, 0.35;
    intent_lost: 0.36, 0.7;
    /// The room that it likes to keep while it walks, as a share of the summed radii.
    comfort: 0.1, 0.14;
    /// Per second: how fast lost room is won back.
    parting_rate: 3.0, 2.5;
    /// The share of a violation that a soft plane corrects. The planes are gone through twice.
    stiffness: 0.94, 0.8;
    /// The share of a gain in speed along its way that is not smoothed.
    promptness: 1.0, 0.0;

    /// How far a relative velocity is bent to the side that agents keep to, so that a head-on pair picks opposite sides.
    bias: 0.025, 0.05;
    /// The tangent of the turn to that side for each oncoming neighbour.
    sidestep: 0.25, 0.4;

    /// How much more than half of the dodge it takes for one who is ahead, and for one who also goes its way.
    extra_share: 0.8, 0.35;
    extra_share_in_file: 0.0, 1.0;
    /// The most of that. What is left to the one in front draws a dense stream along.
    most_extra_share: 0.33, 0.5;

    /// It follows those who are this far ahead: twice the cosine of the angle from the way that both want to go.
    least_ahead: 0.3, 0.5;
    /// The radii that it keeps from them when it stands.
    reserve: 0.0, 0.73;
    /// The headway gained by being one body's width off their line, in such widths.
    off_line: 0.025, 0.55;
    /// The share of their speed that it counts on, unless they give way. With none, a dense stream is slow even if its way is clear.
    foresight: 1.0, 0.0;
}
