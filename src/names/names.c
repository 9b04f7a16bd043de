#include "bijex/names.h"

#include "base/status.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum {
    FIRST_CAPACITY = 16,
    COMPARED_LETTERS = 64, /* of each name, for a suggestion; the time goes with its square */
    SHOWN_BYTES = 80,      /* of a name in a message */
};

enum {
    FIRST_WIDE_LETTER = 0xff01, /* East Asian keyboards have a second copy of ASCII */
    LAST_WIDE_LETTER = 0xff5e,
    LEAD_OF_ACCENTS = 0xcc, /* the first byte of a combining accent */
};

typedef struct spelling {
    const char *begin, *end;
} spelling;

typedef struct entry {
    spelling name; /* owned, and terminated */
    uint64_t hash;
    size_t index;
} entry;

struct bjx_names {
    entry *entries;
    size_t count, capacity;
    uint32_t *slots; /* 2 * capacity of them: an index plus 1, or 0 */
};

static size_t length_of(spelling name) {
    return (size_t)(name.end - name.begin);
}

static locale_t unicode;

static void load_unicode(void) {
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static uint32_t take_code_point(spelling *name) {
    uint32_t code = (unsigned char)*name->begin++;
    int following = code < 0xc0 ? 0 : 1 + (code >= 0xe0) + (code >= 0xf0);
    code &= following ? 0x3fU >> following : 0xff;
    for (; following > 0 && name->begin < name->end; following--)
        code = code << 6 | (*name->begin++ & 0x3f);
    return code;
}

static bool is_space(uint32_t code) {
    return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xa0 ||
           (code >= 0x2000 && code <= 0x200b) || code == 0x202f || code == 0x3000 || code == 0xfeff;
}

/* Going through the capital joins letters with two small forms, such as sigma. */
static uint32_t small_letter(uint32_t code) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (code >= FIRST_WIDE_LETTER && code <= LAST_WIDE_LETTER)
        code -= FIRST_WIDE_LETTER - '!';
    if (code < 0x80)
        return code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code;
    pthread_once(&once, load_unicode);
    return unicode ? towlower_l(towupper_l(code, unicode), unicode) : code;
}

/* The one character for a small letter and the accent after it, as a Mac writes them; or 0. */
static uint32_t accented(uint32_t letter, uint32_t accent) {
    static const struct {
        uint32_t accent;
        const wchar_t *letters, *results;
    } compositions[] = {
        {0x300, L"aeiou", L"àèìòù"},
        {0x301, L"aceilnorsuyzαεηιουω", L"áćéíĺńóŕśúýźάέήίόύώ"},
        {0x302, L"aeiouwy", L"âêîôûŵŷ"},
        {0x303, L"ano", L"ãñõ"},
        {0x304, L"aeiou", L"āēīōū"},
        {0x306, L"agи", L"ăğй"},
        {0x307, L"ez", L"ėż"},
        {0x308, L"aeiouyеі", L"äëïöüÿёї"},
        {0x30a, L"au", L"åů"},
        {0x30b, L"ou", L"őű"},
        {0x30c, L"cdelnrstz", L"čďěľňřšťž"},
        {0x326, L"st", L"șț"},
        {0x327, L"cgklnst", L"çģķļņşţ"},
        {0x328, L"aeiu", L"ąęįų"},
    };
    for (size_t k = 0; letter && k < sizeof compositions / sizeof *compositions; k++) {
        const wchar_t *found = wcschr(compositions[k].letters, (wchar_t)letter);
        if (found && compositions[k].accent == accent)
            return (uint32_t)compositions[k].results[found - compositions[k].letters];
    }
    return 0;
}

/* Whatever a reader would take for the same letter gives the same code. */
static uint32_t take_folded_letter(spelling *name) {
    uint32_t code = take_code_point(name);
    code = is_space(code) ? ' ' : small_letter(code);
    if (name->begin == name->end || (unsigned char)*name->begin != LEAD_OF_ACCENTS)
        return code;
    spelling rest = *name;
    uint32_t composed = accented(code, take_code_point(&rest));
    *name = composed ? rest : *name;
    return composed ? composed : code;
}

static spelling trimmed(const char *text, size_t length) {
    spelling kept = {text, text};
    for (spelling rest = {text, text + length}; rest.begin < rest.end;)
        if (!is_space(take_code_point(&rest)))
            kept.end = rest.begin;
        else if (kept.begin == kept.end)
            kept.begin = kept.end = rest.begin;
    return kept;
}

static int compare(spelling a, spelling b) {
    while (a.begin < a.end && b.begin < b.end) {
        uint32_t first = take_folded_letter(&a);
        uint32_t second = take_folded_letter(&b);
        if (first != second)
            return first < second ? -1 : 1;
    }
    return (a.begin < a.end) - (b.begin < b.end);
}

static uint64_t hash_of(spelling name) {
    uint64_t hash = 0;
    while (name.begin < name.end) {
        hash = (hash + take_folded_letter(&name)) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    return hash;
}

/* The slot that holds the name, or the empty one where it belongs. */
static uint32_t *slot_of(const bjx_names *names, spelling name, uint64_t hash) {
    for (uint64_t probe = hash;; probe++) {
        uint32_t *slot = &names->slots[probe & (2 * names->capacity - 1)];
        const entry *held = *slot ? &names->entries[*slot - 1] : NULL;
        if (!held || (held->hash == hash && compare(held->name, name) == 0))
            return slot;
    }
}

static bool grow(bjx_names *names) {
    size_t capacity = names->capacity ? 2 * names->capacity : FIRST_CAPACITY;
    entry *entries =
        capacity > INT32_MAX ? NULL : realloc(names->entries, capacity * sizeof(entry));
    if (!entries)
        return false;
    names->entries = entries;
    uint32_t *slots = calloc(2 * capacity, sizeof *slots);
    if (!slots)
        return false;
    free(names->slots);
    names->slots = slots;
    names->capacity = capacity;
    for (size_t k = 0; k < names->count; k++)
        *slot_of(names, entries[k].name, entries[k].hash) = (uint32_t)k + 1;
    return true;
}

bjx_names *bjx_names_create(void) {
    return calloc(1, sizeof(bjx_names));
}

void bjx_names_destroy(bjx_names *names) {
    if (!names)
        return;
    for (size_t k = 0; k < names->count; k++)
        free((char *)names->entries[k].name.begin);
    free(names->entries);
    free(names->slots);
    free(names);
}

size_t bjx_names_count(const bjx_names *names) {
    return names ? names->count : 0;
}

const char *bjx_name_at(const bjx_names *names, size_t index) {
    return names->entries[index].name.begin;
}

int64_t bjx_names_add(bjx_names *names, const char *text, size_t length) {
    if (names->count == names->capacity && !grow(names))
        return -1;
    spelling name = trimmed(text, length);
    uint64_t hash = hash_of(name);
    uint32_t *slot = slot_of(names, name, hash);
    if (!*slot) {
        char *copy = calloc(length_of(name) + 1, 1);
        if (!copy)
            return -1;
        memcpy(copy, name.begin, length_of(name));
        names->entries[names->count] = (entry){{copy, copy + length_of(name)}, hash, names->count};
        *slot = (uint32_t)++names->count;
    }
    return (int64_t)*slot - 1;
}

int64_t bjx_names_find(const bjx_names *names, const char *text, size_t length) {
    spelling name = trimmed(text, length);
    return bjx_names_count(names) ? (int64_t)*slot_of(names, name, hash_of(name)) - 1 : -1;
}

/* Levenshtein's, one row of the table at a time. */
static int edit_distance(spelling a, spelling b) {
    uint32_t letters[COMPARED_LETTERS];
    int distances[COMPARED_LETTERS + 1] = {0};
    int count = 0;
    for (; a.begin < a.end && count < COMPARED_LETTERS; count++) {
        letters[count] = take_folded_letter(&a);
        distances[count + 1] = count + 1;
    }
    while (b.begin < b.end && distances[0] < COMPARED_LETTERS) {
        uint32_t letter = take_folded_letter(&b);
        int diagonal = distances[0]++;
        for (int k = 1; k <= count; k++) {
            int replacing = diagonal + (letters[k - 1] != letter);
            int inserting = 1 + (distances[k] < distances[k - 1] ? distances[k] : distances[k - 1]);
            diagonal = distances[k];
            distances[k] = replacing < inserting ? replacing : inserting;
        }
    }
    return distances[count];
}

int bjx_name_distance(const char *first, const char *second) {
    return edit_distance(trimmed(first, strlen(first)), trimmed(second, strlen(second)));
}

static spelling nearest_to(const bjx_names *names, spelling name) {
    spelling nearest = names->entries[0].name;
    int least = edit_distance(name, nearest);
    for (size_t k = 1; k < names->count; k++) {
        int distance = edit_distance(name, names->entries[k].name);
        if (distance < least) {
            least = distance;
            nearest = names->entries[k].name;
        }
    }
    return nearest;
}

/* Never ends within a character. */
static int shown_length(spelling name) {
    spelling rest = name;
    while (rest.begin < rest.end && rest.begin - name.begin < SHOWN_BYTES)
        take_code_point(&rest);
    return (int)(rest.begin - name.begin);
}

bjx_error bjx_names_look_up(const bjx_names *names, const char *text, size_t length,
                            const char *kind, int64_t *index, bjx_fault *fault) {
    *index = bjx_names_find(names, text, length);
    if (*index >= 0)
        return BJX_OK;
    spelling name = trimmed(text, length);
    bjx_invalid(fault, "there is no %s \"%.*s\"", kind, shown_length(name), name.begin);
    if (bjx_names_count(names) > 0) {
        spelling nearest = nearest_to(names, name);
        bjx_fault_append(fault, "; the nearest is \"%.*s\"", shown_length(nearest), nearest.begin);
    }
    return BJX_INVALID_INPUT;
}

static int compare_entries(const void *a, const void *b) {
    return compare(((const entry *)a)->name, ((const entry *)b)->name);
}

bjx_error bjx_names_rank(const bjx_names *names, int64_t *ranks, bjx_fault *fault) {
    size_t count = bjx_names_count(names);
    if (count == 0)
        return BJX_OK;
    entry *sorted = malloc(count * sizeof *sorted);
    if (!sorted)
        return bjx_out_of_memory(fault);
    memcpy(sorted, names->entries, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_entries);
    for (size_t rank = 0; rank < count; rank++)
        ranks[sorted[rank].index] = (int64_t)rank;
    free(sorted);
    return BJX_OK;
}
