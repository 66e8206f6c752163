use wildmatch::WildMatch;

const DISABLED_BY_DEFAULT: &str = "disabled-by-default-";

/// Chooses categories by patterns separated by commas, such as `vm.*,gc,-vm.parser`.
///
/// `*` stands for any text and `?` for one character. A pattern that starts with `-` excludes, and
/// wins over the others. Exclusions alone mean "all but these", and no pattern at all means none.
/// A `disabled-by-default-` category matches only a pattern that spells out that prefix.
///
/// ```
/// use jitscope::trace::Filter;
///
/// let filter = Filter::new("*,-gc");
/// assert!(filter.matches("compiler"));
/// assert!(filter.matches("gc,heap"));
/// assert!(!filter.matches("gc"));
/// assert!(!filter.matches("disabled-by-default-v8.ic_stats"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Filter {
    included: Vec<WildMatch>,
    requested: Vec<WildMatch>,
    excluded: Vec<WildMatch>,
    /// Whatever one of these chooses is chosen too.
    alternatives: Vec<Filter>,
}

impl Filter {
    /// Reads a list of patterns. Every text is a valid one.
    pub fn new(patterns: &str) -> Self {
        let mut filter = Self::default();
        for pattern in names_in(patterns) {
            let (list, pattern) = match pattern.strip_prefix('-') {
                Some(pattern) => (&mut filter.excluded, pattern),
                None if pattern.starts_with(DISABLED_BY_DEFAULT) => {
                    (&mut filter.requested, pattern)
                }
                None => (&mut filter.included, pattern),
            };
            list.push(WildMatch::new(pattern));
        }
        if filter.included.is_empty() && filter.requested.is_empty() && !filter.excluded.is_empty()
        {
            filter.included.push(WildMatch::new("*"));
        }
        filter
    }

    /// Whether any of the comma-separated categories in `group` is chosen.
    pub fn matches(&self, group: &str) -> bool {
        self.alternatives.iter().any(|other| other.matches(group))
            || names_in(group).any(|name| {
                let any_of = |patterns: &[WildMatch]| patterns.iter().any(|p| p.matches(name));
                let by_request = name.starts_with(DISABLED_BY_DEFAULT);
                any_of(if by_request { &self.requested } else { &self.included })
                    && !any_of(&self.excluded)
            })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.included.is_empty()
            && self.requested.is_empty()
            && self.alternatives.iter().all(Self::is_empty)
    }

    pub(super) fn any_of(filters: impl Iterator<Item = Self>) -> Self {
        Self { alternatives: filters.collect(), ..Self::default() }
    }
}

impl From<&str> for Filter {
    fn from(patterns: &str) -> Self {
        Self::new(patterns)
    }
}

fn names_in(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|name| !name.is_empty())
}
