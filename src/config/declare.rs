//! Macros that declare an option once. Its parser, error messages, TypeScript type and entry in
//! the API reference are all generated from that declaration.

/// Declares a struct of options. Each field reads `name as "publicName": Type = default;`, with
/// `, min => max` before the semicolon for a numeric range.
///
/// `pub struct Name: Serialize { … }` also serializes the struct under the same public names.
#[macro_export]
macro_rules! declare_options {
    ($(#[$meta:meta])* pub struct $name:ident: Serialize { $($fields:tt)* }) => {
        $crate::declare_options!($(#[$meta])* pub struct $name { $($fields)* });
        $crate::declare_options!(@serialize $name $($fields)*);
    };

    (@serialize $name:ident $($(#[doc = $doc:literal])*
        $field:ident as $public_name:literal: $type:ty = $default:expr
        $(, $min:literal => $max:literal)?;
    )*) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;
                let field_count = [$($public_name),*].len();
                let mut output = serializer.serialize_struct(stringify!($name), field_count)?;
                $(output.serialize_field($public_name, &self.$field)?;)*
                output.end()
            }
        }
    };

    (@range) => { &$crate::config::Range::UNBOUNDED };
    (@range $min:literal $max:literal) => {
        &$crate::config::Range { min: $min as f64, max: $max as f64 }
    };

    ($(#[$meta:meta])* pub struct $name:ident {$($(#[doc = $doc:literal])*
        $field:ident as $public_name:literal: $type:ty = $default:expr
        $(, $min:literal => $max:literal)?;
    )*}) => {
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        $(#[$meta])*
        // After any `derive(Copy)`, which then makes `clone` one copy and not one for each field.
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {$(
            $(#[doc = $doc])*
            $(#[doc = concat!(" Range: ", $min, " to ", $max, ".")])?
            #[cfg_attr(feature = "typescript", ts(rename = $public_name, as = "Option<_>", optional))]
            pub $field: $type,
        )*}

        impl Default for $name {
            #[inline(never)]
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $crate::config::ParseOption for $name {
            #[inline(never)]
            fn parse_from(
                &mut self,
                input: &dyn $crate::config::InputValue,
                _: &$crate::config::Range,
            ) -> Result<(), $crate::base::Error> {
                const SPECS: &[$crate::config::FieldSpec] = &[$($crate::config::FieldSpec {
                    public_name: $public_name,
                    range: $crate::declare_options!(@range $($min $max)?),
                },)*];
                $crate::config::parse_fields(input, SPECS, &mut [$(&mut self.$field,)*])
            }
        }
    };
}

/// Declares an option that is one of a few strings. Each variant reads `Name as "publicName"`,
/// followed by `= number` if it is stored. The first variant is the default.
macro_rules! declare_choices {
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[doc = $doc:literal])* $variant:ident as $public_name:literal $(= $stored:literal)?,)*
    }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        $(#[$meta])*
        pub enum $name {$(
            $(#[doc = $doc])*
            #[cfg_attr(feature = "typescript", ts(rename = $public_name))]
            $variant $(= $stored)?,
        )*}

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name that options and outputs use.
            #[allow(dead_code)]
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $public_name,)*
                }
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl $crate::config::ParseOption for $name {
            fn parse_from(
                &mut self,
                input: &dyn $crate::config::InputValue,
                _: &$crate::config::Range,
            ) -> Result<(), $crate::base::Error> {
                *self = Self::ALL[$crate::config::parse_enum(input, &[$($public_name),*])?];
                Ok(())
            }
        }
    };
}

pub(crate) use declare_choices;
