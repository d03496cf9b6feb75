/*
{{ about | paragraph }}
 *
 * C99 or C++, with no allocation and no state. It needs only the maths library (-lm). Example:
 *
 *     #include <stdio.h>
 *     #include "{{ file }}"
 *
 *     int main(void)
 *     {
{% if numbers %}
 *         double numbers[{{ NAME }}_NUMBERS];
{% endif %}
{% if categories %}
 *         const char *categories[{{ NAME }}_CATEGORIES] = {NULL};
{% endif %}
 *         {{ name }}_result result;
{% if numbers | length > most_in_example %}
 *         for (long i = 0; i < {{ NAME }}_NUMBERS; i++) numbers[i] = NAN;  // until each is set, as these are:
{% endif %}
{% for member, _ in numbers[:most_in_example] %}
 *         numbers[{{ NAME }}_NUMBER_{{ member }}] = {{ typical[loop.index0] }};
{% endfor %}
{% for member, _ in categories[:most_in_example] %}
 *         categories[{{ NAME }}_CATEGORY_{{ member }}] = {{ commonest[loop.index0] | string }};
{% endfor %}
 *         {{ name }}_predict({{ "numbers" if numbers else "NULL" }}, {{ "categories" if categories else "NULL" }}, &result);
 *         printf("%s\n", {{ name }}_answer_name(result.answer));
{% if classes %}
 *         for (int c = 0; c < {{ NAME }}_CLASSES; c++)
 *             printf("p(%s) = %.4f\n", {{ name }}_answer_name(c), result.probabilities[c]);
{% endif %}
 *         return 0;
 *     }
 *
 * Give values as the training file had them: missing codes, recodes, derived columns and scales are applied here.
 * A missing number is NAN, and a missing category is NULL or "". Categories are UTF-8.
{% if limit_factors["<"] is none %}
 * For a result beyond a detection limit, give NAN, as training did.
{% else %}
 * For a result below a detection limit, give {{ "the limit" if limit_factors["<"] == 1 else "half the limit" }}, as training did.
{% endif %}
 *
 * Memory, in bytes: at most {{ constants }} of constants and {{ stack }} of stack, besides the code and the maths library.
 * Define {{ NAME }}_STORAGE as static to move the work array off the stack; calls must then not overlap.
 */
#ifndef {{ NAME }}_H_{{ checksum }}
#define {{ NAME }}_H_{{ checksum }}

#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#if DBL_MANT_DIG < 53
#error "This model needs 64-bit doubles."
#endif
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "This model needs NAN for missing values. Compile it without -ffast-math."
#endif
#ifndef {{ NAME }}_STORAGE
#define {{ NAME }}_STORAGE
#endif

{% for members, one, many in [(numbers, "NUMBER", "NUMBERS"), (categories, "CATEGORY", "CATEGORIES"), (classes, "CLASS", "CLASSES")] if members %}
enum {
    {% for member, text in members %}
    {{ NAME }}_{{ one }}_{{ member }}, /* {{ text | comment }} */
    {% endfor %}
    {{ NAME }}_{{ many }}{% if one == "CLASS" %},
    {{ NAME }}_UNDECIDED = {{ NAME }}_CLASSES{% endif %}

};

{% endfor %}
typedef struct {
{% if classes %}
    int answer; /* a class, or {{ NAME }}_UNDECIDED */
    double probabilities[{{ NAME }}_CLASSES];
    int close; /* whether it is too close to call */
{% else %}
    int answer; /* a unit of the map */
{% endif %}
    int prototype; /* the winning one, from 0 */
    int imputed; /* how many values were missing, and were imputed */
    int unseen; /* how many categories training never saw */
    int outside; /* how many values lie far outside the usual range; the answer may then mean little */
{% if has_conditions %}
    int excluded; /* whether these values fail a condition by which training kept its rows; likewise */
{% endif %}
} {{ name }}_result;

static inline const char *{{ name }}_answer_name(int answer)
{
    static const char *const names[] = {
{{ answers | map("string") | list | values }}
    };
    return answer >= 0 && answer < {{ answers | length }} ? names[answer] : "";
}

{% if categories %}
typedef struct {
    const char *text;
    int code;
} {{ name }}_label;

/* 2 for the same text, 1 for words that differ only in spacing or the case of ASCII letters, or else 0. */
static inline int {{ name }}_likeness(const char *a, const char *b)
{
    int same = 1, worded = 0, x, y;
    for (;; a++, b++) {
        same = same && *a == *b;
        while (!same && (*a == ' ' || *a == '_')) a++;
        while (!same && (*b == ' ' || *b == '_')) b++;
        x = *a >= 'A' && *a <= 'Z' ? *a - 'A' + 'a' : *a;
        y = *b >= 'A' && *b <= 'Z' ? *b - 'A' + 'a' : *b;
        if (x != y) return 0;
        if (!x) return same ? 2 : worded;
        worded = worded || (x >= 'a' && x <= 'z') || (x & 0x80);
    }
}

static inline int {{ name }}_code(const char *text, const {{ name }}_label *labels, int count)
{
    int code = {{ unseen_code }}, fits = 0;
    if (!text) return {{ missing_code }};
    for (; count--; labels++) {
        const int likeness = {{ name }}_likeness(text, labels->text);
        if (likeness == 2) return labels->code;
        if (likeness && labels->code != {{ missing_code }} && labels->code != code) {
            code = labels->code;
            fits++;
        }
    }
    return fits == 1 ? code : {{ unseen_code }};
}

{% endif %}
/* Fills in the result, and returns its answer. */
static inline int {{ name }}_predict(const double *numbers, const char *const *categories, {{ name }}_result *result)
{
{% for head, values in tables %}
    {{ head }} = {
{{ values | values }}
    };
{% endfor %}
{% for own in spellings %}
    static const {{ name }}_label labels{{ loop.index0 }}[] = {
    {% for text, code in own.items() %}
        {{ "{" }}{{ text | string }}, {{ code }}},
    {% endfor %}
    };
{% endfor %}
    {{ NAME }}_STORAGE double w[{{ body.work_size }}];
    double s;
    long i, j;
{% if categories %}
    int codes[{{ NAME }}_CATEGORIES];
    {% for own in spellings %}
    codes[{{ loop.index0 }}] = {{ name }}_code(categories[{{ loop.index0 }}], labels{{ loop.index0 }}, {{ own | length }});
    {% endfor %}
{% else %}
    (void)categories;
{% endif %}
{% if not numbers %}
    (void)numbers;
{% endif %}
{% for line in body.lines %}
    {{ line }}
{% endfor %}
    return result->answer;
}

#endif
