use std::collections::BTreeMap;

/// Groups come in order of first appearance, so that the folder in which the files lie has no
/// effect on a model or a score.
pub fn group_by<T, K: Ord + Clone>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let (mut places, mut groups) = (BTreeMap::new(), Vec::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert_with(|| {
            groups.push((key(&item), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
    }
    groups
}
