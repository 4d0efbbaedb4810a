import { test } from 'node:test';
import { spark } from '../session.ts';
import { assertAnswers, assertConditions } from './column-answers.ts';

test('URLs are split as Java splits them', () =>
  assertAnswers(
    spark,
    [
      "'https://shop.example.org/a/b?x=1&k=v%20w#top'",
      "'ftp://ann:pw@[::1]:21'",
      "'http://under_score/é'",
      "'mailto:a@b.c'",
      "'no good'",
      'NULL',
    ],
    {
      "try_parse_url(x, 'HOST')": ['shop.example.org', '[::1]', null, null, null, null],
      "try_parse_url(x, 'PATH')": ['/a/b', '', '/é', null, null, null],
      "try_parse_url(x, 'QUERY')": ['x=1&k=v%20w', null, null, null, null, null],
      "try_parse_url(x, 'REF')": ['top', null, null, null, null, null],
      "try_parse_url(x, 'PROTOCOL')": ['https', 'ftp', 'http', 'mailto', null, null],
      "try_parse_url(x, 'FILE')": ['/a/b?x=1&k=v%20w', '', '/é', null, null, null],
      "try_parse_url(x, 'USERINFO')": [null, 'ann:pw', null, null, null, null],
      "try_parse_url(x, 'QUERY', 'k')": ['v%20w', null, null, null, null, null],
    },
  ));

test('text is escaped as a form sends it', () =>
  assertAnswers(spark, ["'a b~*+'", "'%C3%A9%FF'", "'5%'", 'NULL'], {
    'url_encode(x)': ['a+b%7E*%2B', '%25C3%25A9%25FF', '5%25', null],
    'try_url_decode(x)': ['a b~* ', 'é�', null, null],
  }));

test('broken input is named', () =>
  assertConditions(spark, {
    "parse_url('no good', 'HOST')": 'INVALID_URL',
    "url_decode('5%')": 'CANNOT_DECODE_URL',
  }));
